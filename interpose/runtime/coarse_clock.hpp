// Tells, for the price of two loads, whether a tick of the kernel has passed: 1 to 10 ms.
#pragma once

#include <array>
#include <cstdint>

namespace mpireq::runtime {

inline constexpr std::array<std::uint64_t, 2> stopped_clock{};
inline constinit const volatile std::uint64_t* coarse_clock = stopped_clock.data();

inline constinit std::uint64_t coarse_tick_us = 0;  // the length of one

// Only good for comparing. The words belong to the kernel, which no sanitizer knows.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline std::uint64_t coarse_tick() {
  return coarse_clock[0] + coarse_clock[1];
}

// Returns false if the kernel does not show that clock. It then stands still.
bool find_coarse_clock();

}  // namespace mpireq::runtime
