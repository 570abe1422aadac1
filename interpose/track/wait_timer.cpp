#include "interpose/track/wait_timer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/hash.hpp"

namespace mpireq::track {

WaitTimer::Times WaitTimer::take(const Reading& reading) {
  const std::uint64_t longest = long_us * reading.microsecond;
  const std::uint64_t window = runtime::span(window_began_, reading.began);
  const std::uint64_t skipped = planned_ - left_;
  Times times{runtime::span(reading.began, reading.ended), 0, 0};
  const std::uint64_t own = std::min(times.own, longest);
  const auto added = std::exchange(added_, {});
  times.all = times.own + added.ticks;

  // A call that is timed because the clock ticked is no fair sample: it tends to follow long work.
  const bool is_sample = left_ == 0 && !reading.was_skipped;
  if (skipped > 0) {
    const std::uint64_t excess = runtime::span(longest, window);
    doubt_ += std::min(excess, reading.coarse_tick_us * reading.microsecond);
    times.all += is_sample ? skipped * own : skipped * sum_ / count_;
    if (reading.was_skipped && excess > 0) {
      times.own = window;
      times.all += excess;
    }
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
  coarse_tick_ = reading.coarse_tick;
  left_ = planned_ = 0;

  // The call that opens a window is charged with its room, and the one that ends it with the rest.
  if (times.all < room_) {
    room_ -= times.all;
    return times;
  }
  const std::uint64_t rest = times.all - std::exchange(room_, 0);
  if (recent_calls_ >= calls_to_a_plan) plan(reading.microsecond);
  if (mean_room_ > 0) open_window(reading);
  times.charged = rest + room_;
  return times;
}

// Its length is random, so that it cannot fall in step with a pattern of the program's. Only with
// an exponential room does a call's chance to end it not depend on the calls before.
void WaitTimer::open_window(const Reading& reading) {
  const std::uint64_t random = runtime::hash(reading.ended) >> 48;
  if (gap_ > 0 && 50 * (doubt_ + reading.coarse_tick_us * reading.microsecond) <= total_) {
    left_ = planned_ = random * (2 * gap_ + 1) >> 16;
  } else {
    const float factor = -std::log(static_cast<float>(random + 1) / 65'536);
    room_ =
        std::min<std::uint64_t>(static_cast<std::int64_t>(factor * static_cast<float>(mean_room_)),
                                long_us * reading.microsecond);
  }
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
  const std::uint64_t waited_in_a_window = calls_in_a_window * sum_ / (count_ + 1);
  mean_room_ = calls_in_a_window < 2 ? 0 : std::min(waited_in_a_window, long_us * microsecond / 4);
}

}  // namespace mpireq::track
