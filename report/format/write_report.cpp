#include "report/format/write_report.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "report/format/descriptor.hpp"
#include "report/format/json_writer.hpp"

namespace mpireq::format {
namespace {

bool write_all(int file, std::string_view content) {
  if (!may_grow_to(content.size())) return false;
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

bool publish(int folder, const std::string& from, const std::string& to) {
  // NFS has no RENAME_NOREPLACE, and FAT has no links.
  return renameat2(folder, from.c_str(), folder, to.c_str(), RENAME_NOREPLACE) == 0 ||
         (errno != EEXIST && linkat(folder, from.c_str(), folder, to.c_str(), 0) == 0);
}

}  // namespace

std::string to_json(const RankReport& report) {
  json::Writer writer(json::Writer::Compact{});
  writer.value(report);
  return writer.take();
}

void create_atomically(const std::string& path, std::string_view content, int folder) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  const int file = openat(folder, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  int error = write_all(file, content) ? 0 : errno;
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && !publish(folder, temporary, path)) error = errno;
  unlinkat(folder, temporary.c_str(), 0);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
}

}  // namespace mpireq::format
