// The processor's cycle counter, and its rate.
#pragma once

#include <cstdint>
#include <ctime>

#include "report/format/relaxed.hpp"

namespace mpireq::runtime {

inline std::uint64_t ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t value = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(value));
  return value;
#else
#error "mpireq needs x86-64 or AArch64"
#endif
}

// Counters of two processors may disagree a little: a negative span is none.
inline std::uint64_t span(std::uint64_t from, std::uint64_t to) {
  return to > from ? to - from : 0;
}

inline std::uint64_t nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

inline Relaxed<std::uint64_t> ticks_per_microsecond;

struct ClockReading {
  std::uint64_t tick, ns;
};

// The tightest of a few, since the thread may lose the processor between the two clocks.
inline ClockReading read_clocks(clockid_t clock = CLOCK_MONOTONIC) {
  ClockReading best{};
  std::uint64_t least = UINT64_MAX;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const ClockReading reading{ticks(), nanoseconds(clock)};
    if (const std::uint64_t width = span(reading.tick, ticks()); width < least) {
      least = width;
      best = reading;
    }
  }
  return best;
}

// Measures the rate over all the time since it was made, so the figure only gets better.
class Calibration {
 public:
  double ns_per_tick() const {
    const ClockReading now = read_clocks();
    const double rate = static_cast<double>(now.ns - start_.ns) /
                        static_cast<double>(span(start_.tick, now.tick) + 1);
    ticks_per_microsecond = static_cast<std::uint64_t>(1000 / rate) + 1;
    return rate;
  }

 private:
  ClockReading start_ = read_clocks();
};

}  // namespace mpireq::runtime
