// Chooses which calls of a site that can block are taken into the profile, and estimates the rest.
//
// In a tight loop most calls are skipped. The time between two that are taken, a *window*, is known
// exactly, and is planned to be shorter than `long_us`. So the first `long_us` of each call are
// sampled, at a rate that keeps the standard error under 1%. Anything longer makes its window long
// too. If the coarse clock ticked in that call, the call gets the time. Either way the window adds
// to a doubt.
//
// No call is skipped while that doubt, and the one tick that the next window could add to it, are
// over 2% of the site's time. The calls within a window are then timed, but only added up.
#pragma once

#include <cstdint>

#include "interpose/runtime/likely.hpp"

namespace mpireq::track {

class WaitTimer {
 public:
  // Before a call. After it, one that was skipped must be taken too if has_ticked().
  bool skips(auto coarse_tick) {
    if (left_ == 0 || unlikely(has_ticked(coarse_tick()))) return false;
    --left_;
    return true;
  }
  bool has_ticked(std::uint64_t coarse_tick) const { return coarse_tick != coarse_tick_; }

  // After a call that was timed. If this says no, the call must be taken.
  bool adds_up(std::uint64_t ticks, auto coarse_tick) {
    if (unlikely(ticks >= room_ - added_.ticks) || unlikely(has_ticked(coarse_tick())))
      return false;
    added_ = {added_.calls + 1, added_.ticks + ticks, added_.squares + ticks * ticks};
    return true;
  }
  std::uint64_t calls_added_up() const { return added_.calls; }

  // In ticks of the cycle counter. The thread's clock stops for the MPI time that is known so far.
  struct Reading {
    std::uint64_t began, ended;  // by that clock; the same if the call was skipped
    bool was_skipped;
    std::uint64_t coarse_tick, coarse_tick_us, microsecond;
  };
  struct Times {
    std::uint64_t own;      // 0 for a skipped call that was not long
    std::uint64_t all;      // with the calls that were skipped or added up before it
    std::uint64_t charged;  // to its requests: on average, each kind of call gets its own time
  };
  Times take(const Reading& reading);

 private:
  static constexpr std::uint64_t long_us = 16, usual_window_us = 6, calls_to_a_plan = 1024;

  void open_window(const Reading& reading);
  void plan(std::uint64_t microsecond);

  std::uint32_t left_ = 0, planned_ = 0;  // calls to skip
  std::uint64_t coarse_tick_ = 0;
  struct {
    std::uint64_t calls, ticks, squares;
  } added_{};
  std::uint64_t room_ = 0;  // the ticks to add up
  std::uint32_t mean_room_ = 0;
  std::uint32_t gap_ = 0;  // the mean of `planned_`
  bool is_warm_ = false;
  std::uint64_t window_began_ = 0;
  std::uint64_t total_ = 0, doubt_ = 0;
  std::uint64_t recent_calls_ = 0, recent_ticks_ = 0;  // since the last plan
  // Of the calls that the samples stand for, each up to `long_us`.
  std::uint64_t count_ = 0, sum_ = 0;
  double squares_ = 0;
};

}  // namespace mpireq::track
