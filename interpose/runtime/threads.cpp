#include "interpose/runtime/threads.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/folder.hpp"
#include "report/format/descriptor.hpp"

namespace mpireq::runtime {

std::uint64_t count_threads() {
  struct stat status {};
  return stat("/proc/self/task", &status) == 0 ? span(2, status.st_nlink) : 0;
}

std::vector<pid_t> other_threads() {
  std::vector<pid_t> threads;
  for (const std::string& name : names_in("/proc/self/task")) threads.push_back(std::stoi(name));
  std::erase(threads, gettid());
  return threads;
}

bool is_only_program_thread() try {
  const ErrnoAndCancelGuard guard;
  // UCX starts a thread of this name as it is loaded. A program of this name gives it to all.
  const auto has_ucx_name = [](pid_t thread) { return task_file(thread, "comm") == "fuse\n"; };
  if (count_threads() == 1) return true;
  const std::vector<pid_t> others = other_threads();
  if (others.size() == 1 && has_ucx_name(others[0]) && !has_ucx_name(getpid())) return true;
  return count_threads() == 1;  // UCX's may have ended just now
} catch (const std::bad_alloc&) {
  return false;
}

std::string task_file(pid_t thread, const char* name) try {
  const format::Descriptor file(fmt::format("/proc/self/task/{}/{}", thread, name), O_RDONLY);
  return format::read_all(file, 16'384);
} catch (const std::system_error&) {
  return "";
}

std::uint64_t count_alive(const std::vector<pid_t>& threads) {
  return std::ranges::count_if(threads,
                               [](pid_t thread) { return tgkill(getpid(), thread, 0) == 0; });
}

}  // namespace mpireq::runtime
