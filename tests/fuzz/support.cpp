#include "tests/fuzz/support.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "report/analyse/analyses.hpp"
#include "report/analyse/fingerprints.hpp"
#include "report/analyse/run_merger.hpp"
#include "report/analyse/suite.hpp"
#include "report/analyse/suppressions.hpp"
#include "report/format/write_report.hpp"
#include "report/render/formats.hpp"

namespace mpireq::fuzz {
namespace {

constexpr std::int64_t small_job = 4;
constexpr std::int64_t largest_job = 1000;  // a larger one has no new paths, and is slow

// An input must not make the viewer open this machine's files. No path leads through a device.
void hide_files(format::RankReport& report) {
  for (auto& module : report.modules) {
    module.path.insert(0, "/dev/null/");
    module.path_bytes.clear();
    module.build_id.clear();
  }
  for (auto& frame : report.frames) {
    if (!frame.file.empty()) frame.file.insert(0, "/dev/null/");
  }
}

// Under the number of formats, it names one. Under twice that, the input is analysed.
std::size_t turn_of(std::span<const std::uint8_t> input) {
  const std::string_view bytes(reinterpret_cast<const char*>(input.data()), input.size());
  return std::hash<std::string_view>()(bytes) % (4 * render::formats().size());
}

}  // namespace

std::string file_with(std::span<const std::uint8_t> bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(file);
}

void view(std::span<const std::uint8_t> input, format::RankReport report,
          std::vector<analyse::Suppression> suppressions) {
  accepted = true;
  const auto formats = render::formats();
  const std::size_t turn = turn_of(input);
  if (report.size > largest_job || (!replaying && turn >= 2 * formats.size())) return;
  if (replaying || turn == formats.size()) format::to_json(report);  // as --collect does
  std::vector reports(report.size <= small_job ? report.size : 1, report);
  for (std::size_t rank = 0; reports.size() > 1 && rank < reports.size(); ++rank) {
    reports[rank].rank = static_cast<std::int64_t>(rank);
  }
  view(input, std::move(reports), std::move(suppressions));
}

void view(std::span<const std::uint8_t> input, std::vector<format::RankReport> reports,
          std::vector<analyse::Suppression> suppressions) {
  accepted = true;
  const auto formats = render::formats();
  const std::size_t turn = turn_of(input);
  symbolize::Symbolizer symbolizer;
  analyse::RunMerger merger(symbolizer, reports.front().run, {});
  for (format::RankReport& report : reports) {
    hide_files(report);
    merger.add(report);
  }
  analyse::Run run = std::move(merger).finish();
  analyse::analyse(run);
  analyse::add_fingerprints(run);
  analyse::suppress(run, std::move(suppressions));
  analyse::list_tests(run);

  static std::FILE* const nowhere = std::fopen("/dev/null", "w");
  for (std::size_t index = 0; index < formats.size(); ++index) {
    if (formats[index].is_folder) continue;
    if (replaying || index == turn) formats[index].write(run, {.details = true}, nowhere);
  }
  render::write_suppressions(run, nowhere);
}

}  // namespace mpireq::fuzz
