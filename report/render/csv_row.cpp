#include "report/render/csv_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/render/page.hpp"

namespace mpireq::render {
namespace {

// Scripts may go by position: add at the end.
// clang-format off
constexpr auto column_names = std::to_array<std::string_view>({
    "record", "job", "site", "rank", "ranks", "check", "severity", "count", "message", "hint",
    "routine", "kind", "function", "file", "line", "module", "source", "stack",
    "calls", "timed_calls", "time_ns", "min_ns", "max_ns", "empty_polls", "repeats", "bytes",
    "created", "started", "completed", "freed", "live", "peak_live", "wait_ns", "polls",
    "samples", "lifetime_ns", "overlap_ns", "waited_at_once",
    "direction", "peer", "peer_offset", "tag", "message_bytes", "datatype", "communicator",
    "active", "role", "rule", "pattern", "run", "size", "end", "end_cause", "end_code", "host", "pid",
    "program", "mpi", "thread_level", "check_mode", "start_unix_ns", "elapsed_ns", "profiled_ns",
    "mpi_ns",
    "fingerprint", "tests", "scope", "matched",
});
// clang-format on

void write_line(std::FILE* file, const auto& cells) {
  std::fputs(fmt::format("{}\n", fmt::join(cells, ",")).c_str(), file);
}

}  // namespace

void CsvRow::write_header(std::FILE* file) { write_line(file, column_names); }

CsvRow::CsvRow(std::string_view record, std::string_view job) : cells_(column_names.size()) {
  (*this)("record", record)("job", job);
}

void CsvRow::write(std::FILE* file) const { write_line(file, cells_); }

std::string CsvRow::escape(std::string_view text) {
  std::string cell = printable(text);
  // A spreadsheet would run it as a formula.
  const auto first = cell.find_first_not_of(' ');
  if (first != std::string::npos && cell.find_first_of("=+-@") == first) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void CsvRow::set(std::string_view column, std::string cell) {
  const auto* found = std::find(column_names.begin(), column_names.end(), column);
  if (found != column_names.end()) cells_[found - column_names.begin()] = std::move(cell);
}

}  // namespace mpireq::render
