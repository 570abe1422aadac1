#include "report/symbolize/sources.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "report/symbolize/names.hpp"

namespace mpireq::symbolize {
namespace {

constexpr std::uint64_t max_file_bytes = 16 << 20;
constexpr std::size_t max_line_bytes = 400;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t max_statement_lines = 12;

// From its parentheses: how many are closed that it did not open, and how many it leaves open.
std::pair<int, int> unbalanced(std::string_view text) {
  int closed = 0;
  int open = 0;
  for (const char each : text) {
    if (each == '(') ++open;
    if (each == ')') open > 0 ? --open : ++closed;
  }
  return {closed, open};
}

bool has_identifier(const std::string& text, const std::string& name) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (!continues(at - 1) && !continues(at + name.size())) return true;
  }
  return false;
}

}  // namespace

std::optional<FileStatus> regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto seconds = static_cast<std::uint64_t>(status.st_mtim.tv_sec);
  return FileStatus{static_cast<std::uint64_t>(status.st_size),
                    seconds * 1'000'000'000 + status.st_mtim.tv_nsec};
}

Sources::File Sources::read(const std::string& path) {
  const auto status = regular_file(path);
  if (!status || status->size == 0 || status->size > max_file_bytes) return {};
  File file{status->modified_unix_ns};
  std::ifstream stream(path);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    line.erase(line.find_last_not_of(" \t\r") + 1);
    file.lines.push_back(line.substr(0, max_line_bytes));
  }
  return file;
}

void Sources::quote(Location& location, std::uint64_t built_unix_ns) {
  if (location.line == 0) return;
  const auto [entry, is_new] = files_.try_emplace(location.path);
  if (is_new) entry->second = read(location.path);
  const File& file = entry->second;
  if (file.modified_unix_ns > built_unix_ns) {
    location.gap = gap::source_changed;
  } else if (location.line <= file.lines.size()) {
    location.source = file.lines[location.line - 1];
  }
}

bool Sources::statement_mentions(const Location& location, std::string_view name) const {
  const auto file = files_.find(location.path);
  std::string statement = location.source;
  if (file != files_.end() && !statement.empty() && location.line <= file->second.lines.size()) {
    const std::vector<std::string>& lines = file->second.lines;
    std::size_t first = location.line - 1;
    for (std::size_t end = location.line; end - first < max_statement_lines;) {
      const auto [closed, open] = unbalanced(statement);
      if (closed > 0 && first > 0) {
        statement.insert(0, lines[--first] + ' ');
      } else if (open > 0 && end < lines.size()) {
        statement += ' ' + lines[end++];
      } else {
        break;
      }
    }
  }
  return has_identifier(lower_case(statement), lower_case(name));
}

}  // namespace mpireq::symbolize
