#include "interpose/runtime/threads.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/folder.hpp"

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

std::uint64_t count_alive(const std::vector<pid_t>& threads) {
  return std::ranges::count_if(threads,
                               [](pid_t thread) { return tgkill(getpid(), thread, 0) == 0; });
}

}  // namespace mpireq::runtime
