#include "interpose/track/wait_timer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/hash.hpp"

namespace mpireq::track {

WaitTimer::Times WaitTimer::take(const Reading& reading) {
  constexpr std::uint64_t halved_us = 100, longest_tick_us = 10'000;
  const std::uint64_t longest = long_us * reading.microsecond;
  const std::uint64_t window = runtime::span(window_began_, reading.began);
  const std::uint64_t skipped = planned_ - left_;
  Times times{runtime::span(reading.began, reading.ended), 0};
  const std::uint64_t own = std::min(times.own, longest);
  const auto added = std::exchange(added_, {});
  times.all = times.own + added.ticks;

  // A call that is timed because the clock ticked is no fair sample: it tends to follow long work.
  const bool is_sample = left_ == 0 && !reading.was_skipped;
  if (skipped > 0) {
    const std::uint64_t excess = runtime::span(longest, window);
    std::uint64_t share = excess < halved_us * reading.microsecond ? excess / 2 : 0;
    doubt_ += std::min(excess - share, longest_tick_us * reading.microsecond);
    if (reading.was_skipped && excess > 0) {
      times.own = window;
      share = excess;
    }
    times.all += share + (is_sample ? skipped * own : skipped * sum_ / count_);
  }
  if (is_sample) {
    count_ += skipped + 1 + added.calls;
    sum_ += (skipped + 1) * own + added.ticks;
    squares_ +=
        static_cast<double>(static_cast<std::int64_t>((skipped + 1) * own * own + added.squares));
  }
  total_ += times.all;
  recent_calls_ += skipped + 1 + added.calls;
  recent_ticks_ += std::min(window + own, 4 * longest);
  window_began_ = reading.ended - times.all;
  room_ = left_ = planned_ = 0;

  if (recent_calls_ >= calls_to_a_plan) plan(reading.microsecond);
  if (mean_room_ == 0) return times;
  // Anything up to twice the mean, so that it cannot fall in step with a pattern of the program's.
  const std::uint64_t random = runtime::hash(reading.ended) >> 48;
  if (gap_ > 0 && 50 * doubt_ <= total_) {
    left_ = planned_ = random * (2 * gap_ + 1) >> 16;
  } else {
    room_ = random * 2 * mean_room_ >> 16;
  }
  coarse_tick_ = reading.coarse_tick;
  return times;
}

// The gap grows with the site's time, so that the variances of all windows add up to a fixed share
// of that time's square.
[[gnu::noinline]] void WaitTimer::plan(std::uint64_t microsecond) {
  const std::uint64_t calls_in_a_window =
      usual_window_us * microsecond * recent_calls_ / (recent_ticks_ + 1);
  recent_calls_ = recent_ticks_ = 0;
  // The first calls fill caches and open connections.
  if (!std::exchange(is_warm_, true)) {
    count_ = sum_ = 0;
    squares_ = 0;
  }
  const auto [total, sum, count] = std::array{
      static_cast<double>(total_), static_cast<double>(sum_), static_cast<double>(count_ + 1)};
  const double precise = total * total / (8000 * std::max(squares_ - sum * sum / count, 1.0));
  gap_ = std::min({calls_in_a_window, static_cast<std::uint64_t>(std::min(precise, 256.0)),
                   count_ / calls_to_a_plan});
  // With smaller ones, the branches that the processor cannot foresee cost more than is saved.
  if (gap_ < std::clamp<std::uint64_t>(calls_in_a_window / 2, 2, 8)) gap_ = 0;
  mean_room_ = calls_in_a_window < 2 ? 0 : calls_in_a_window * sum_ / (count_ + 1);
}

}  // namespace mpireq::track
