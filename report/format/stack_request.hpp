// The file in the output folder by which the ranks of a run are asked for their stacks. Each new
// time on it is a new request. scripts/run/Around.pm writes it too.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <string>

namespace mpireq::format {

inline std::string stack_request_path(const std::string& folder, const std::string& run) {
  return folder + "/." + run + ".stacks";
}

// Failure is ignored: ranks take stacks unasked too. Opens no descriptor, and follows no link.
inline void request_stacks(const std::string& folder, const std::string& run) {
  const std::string path = stack_request_path(folder, run);
  if (mknod(path.c_str(), S_IFREG | 0644, 0) == 0) return;
  utimensat(AT_FDCWD, path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

// In nanoseconds since 1970; 0 if there is no request.
inline std::uint64_t stack_request_time(const std::string& folder, const std::string& run) {
  struct stat status {};
  if (lstat(stack_request_path(folder, run).c_str(), &status) != 0) return 0;
  return status.st_mtim.tv_sec * std::uint64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

}  // namespace mpireq::format
