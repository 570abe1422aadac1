#include "interpose/runtime/coarse_clock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "interpose/runtime/checkers.hpp"
#include "report/format/descriptor.hpp"

namespace mpireq::runtime {

// clock_gettime() takes CLOCK_MONOTONIC_COARSE from the first page of [vvar], and a call of it
// costs half as much as the cycle counter. Its place there differs between kernels, so it is known
// by its value. In a time namespace that page has no times.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] bool find_coarse_clock() {
  constexpr const char* listing = "/proc/self/maps";
  if (under_valgrind || access(listing, R_OK) != 0) return false;
  const std::string maps = format::read_all(format::Descriptor(listing, O_RDONLY), SIZE_MAX);
  const std::size_t name = maps.find(" [vvar]\n");
  if (name == std::string::npos) return false;
  const auto* words = reinterpret_cast<const volatile std::uint64_t*>(
      std::strtoull(&maps[maps.rfind('\n', name) + 1], nullptr, 16));
  for (int attempt = 0; attempt < 3; ++attempt) {  // a tick may come between
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (std::size_t index = 0; index + 1 < 4096 / sizeof *words; ++index) {
      if (words[index] != static_cast<std::uint64_t>(now.tv_sec) ||
          words[index + 1] != static_cast<std::uint64_t>(now.tv_nsec)) {
        continue;
      }
      coarse_clock = words + index;
      clock_getres(CLOCK_MONOTONIC_COARSE, &now);
      coarse_tick_us = now.tv_nsec / 1000;
      return true;
    }
  }
  return false;
}

}  // namespace mpireq::runtime
