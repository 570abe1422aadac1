#include "report/symbolize/sources.hpp"

#include <sys/stat.h>

#include <fstream>

namespace mpireq::symbolize {
namespace {

constexpr std::uint64_t max_file_bytes = 16 << 20;
constexpr std::size_t max_line_bytes = 400;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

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

}  // namespace mpireq::symbolize
