#include "interpose/track/scope.hpp"

namespace mpireq::track {
namespace {

// Calls that cannot block are mostly not timed, and so end no stretch of work.
void count_work(ThreadState& thread, state::Profile& profile, std::uint64_t outside_ticks) {
  const std::uint64_t work = runtime::span(thread.work_began, outside_ticks);
  thread.work_began += work;
  profile.work_ticks += work;
  if (likely(thread.last_blocking == profile.follows)) return;
  profile.outvoted_ticks += 2 * work;
  if (profile.outvoted_ticks <= profile.work_ticks) return;
  profile.outvoted_ticks = 2 * profile.work_ticks - profile.outvoted_ticks;
  profile.follows = thread.last_blocking;
}

}  // namespace

[[gnu::flatten, gnu::noinline]] WaitTicks count_wait(SiteStats& stats, bool is_outermost,
                                                     std::uint64_t began, std::uint64_t ended) {
  ThreadState& thread = *stats.thread;
  state::Profile& profile = *stats.counting;
  const std::uint64_t own = runtime::span(began, ended);
  // MPI_Pcontrol may have reset the profile since the first of them.
  profile.timed_calls +=
      std::min(stats.waits.calls_added_up(), runtime::span(profile.timed_calls + 1, profile.calls));
  const WaitTimer::Times times =
      !samples_waits ? WaitTimer::Times{own, own, own}
                     : stats.waits.take({.began = (began != 0 ? began : ended) - thread.mpi_ticks,
                                         .ended = ended - thread.mpi_ticks,
                                         .was_skipped = began == 0,
                                         .coarse_tick = runtime::coarse_tick(),
                                         .coarse_tick_us = runtime::coarse_tick_us,
                                         .microsecond = runtime::ticks_per_microsecond});
  profile.ticks += times.all;
  if (began != 0 || times.own != 0) count_timed_call(profile, times.own);
  if (is_outermost) {
    thread.mpi_ticks += times.all;
    count_work(thread, profile, ended - thread.mpi_ticks);
  }
  return {times.own, times.charged};
}

}  // namespace mpireq::track
