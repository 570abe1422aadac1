// null-spin: a loop that keeps asking MPI to complete a request when none is active.
#pragma once

#include "interpose/track/findings.hpp"

namespace mpireq::checks::null_spin {

constexpr std::uint64_t calls_to_warn = 100;
constexpr std::uint64_t pause_us = 100;
constexpr std::uint64_t lasting_us = 1'000'000;

// A long pause is the program's work, or the kernel's taking the processor away. A spin runs for
// milliseconds between pauses, and a working loop does not. So time spent spinning earns credit,
// each pause costs some, and the streak ends when there is none.
constexpr std::uint64_t pause_cost_us = 1'000;
constexpr std::uint64_t most_credit_us = 16'000;
constexpr std::uint64_t longest_counted_pause_us = 20'000;

inline void extend(IdleStreak& streak, std::uint64_t call) {
  const std::uint64_t microsecond = runtime::ticks_per_microsecond;
  const std::uint64_t now = runtime::ticks();
  const std::uint64_t gap = runtime::span(streak.last_tick, now);
  if (gap < pause_us * microsecond) {
    streak.credit_ticks = static_cast<std::int64_t>(
        std::min(streak.credit_ticks + gap, most_credit_us * microsecond));
  } else {
    streak.credit_ticks -= static_cast<std::int64_t>(pause_cost_us * microsecond);
  }
  streak.busy_ticks += std::min(gap, longest_counted_pause_us * microsecond);
  if (call != streak.last_call + 1 || streak.credit_ticks < 0) {
    streak = {.number = streak.number + 1};
  }
  streak.last_call = call;
  streak.last_tick = now;
}

inline state::Finding* warn(const SiteStats& stats, bool waits_for_any) {
  const Site& site = stats.where();
  const std::string message =
      fmt::format("{} keeps {} with no active request", site.called->name,
                  waits_for_any ? "returning MPI_UNDEFINED" : "being called");
  const std::string_view hint =
      waits_for_any ? ""
                    : "a null or inactive request counts as complete at once; leave the loop "
                      "when none is active, as MPI_Waitany tells with MPI_UNDEFINED";
  state::Finding* finding = record({"null-spin"_check, &site, message, hint});
  if (finding && !site.spin_announced.test_and_set()) {
    say_now(fmt::format("{}, at {} [null-spin]", message, locate(site)));
  }
  return finding;
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::NoActiveRequest& idle) {
    const auto& [stats, array] = idle;
    ThreadState& thread = *stats.thread;
    if (!stats.counted) return;
    extend(thread.idle, thread.calls);
    IdleCalls& calls = stats.idle;
    if (calls.streak != thread.idle.number) {
      calls = {.streak = thread.idle.number, .first_busy_ticks = thread.idle.busy_ticks};
    }
    // A loop that drains one array after another finds each of them empty once.
    calls.count = calls.array == array ? calls.count + 1 : 1;
    calls.array = array;

    const Routine& routine = stats.routine();
    const bool waits_for_any = routine.is(state::trait::blocks) && routine.is(state::trait::any_of);
    if (waits_for_any && calls.count == calls_to_warn && !calls.warning) {
      calls.warning = warn(stats, true);
    }
    const std::uint64_t lasted = thread.idle.busy_ticks - calls.first_busy_ticks;
    if (lasted >= lasting_us * runtime::ticks_per_microsecond && !calls.lasted) {
      calls.lasted = true;
      if (!calls.warning) {
        calls.warning = warn(stats, waits_for_any);
      } else if (calls.count >= calls_to_warn) {
        calls.warning->severity = Severity::error;
      }
    }
  }
};

}  // namespace mpireq::checks::null_spin
