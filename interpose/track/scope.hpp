// One call of the program's, from the wrapper's entry until it is left, by return or by exception.
#pragma once

#include <concepts>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/coarse_clock.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {

// Where a call is counted, and where it shows while it lasts.
struct CallContext {
  SiteStats* stats = nullptr;
  ThreadState* thread = nullptr;  // that of the stats, which is known long before them
  Call* call = nullptr;
  std::uintptr_t frame = 0;  // the wrapper's
};

// Of the program's own outermost call, by the stack that came this way last. Such a call can go on
// to MPI with its arguments still in their registers.
struct FastCallContext : CallContext {
  // Counts down to the site's next sample, which must take the slow path.
  bool spares_timing(const Routine& routine) const {
    return routine.is(state::trait::blocks) || likely(--stats->until_timed != 0);
  }
};

// A call that did not take the fast path, with its stats if those were found.
struct SlowCall {
  Caller caller;
  SiteStats* stats;
};

// Without stats if the call is not of that sort.
inline FastCallContext fast_context(const Routine& routine, Caller caller) {
  ThreadState* thread = this_thread_state;
  if (unlikely(!thread) || unlikely(thread->first_call->busy.own() != 0)) return {};
  return {thread->stacks.recent(routine, caller), thread, thread->first_call, caller.frame};
}

inline CallContext any_context(const Routine& routine, SlowCall call) {
  ThreadState& thread = current_thread_state();
  SiteStats& stats = call.stats ? *call.stats : thread.find_stats(routine, call.caller);
  return {&stats, &thread, &thread.free_call(call.caller, stats), call.caller.frame};
}
inline CallContext any_context(const Routine& routine, Caller caller) {
  return any_context(routine, {caller, current_thread_state().stacks.recent(routine, caller)});
}

// After a call that can block, and that was timed or has seen a tick. Otherwise `began` is 0.
struct WaitTicks {
  std::uint64_t own, charged;  // as in WaitTimer::Times
};
WaitTicks count_wait(SiteStats& stats, bool is_outermost, std::uint64_t began, std::uint64_t ended);

// Its address must not reach a function that is not inlined into the hot wrappers, or it would live
// in memory and not in registers.
class Scope {
 public:
  template <std::derived_from<CallContext> From>
  Scope(const Routine& called, From context)
      : routine(called),
        thread(*context.thread),
        stats(*context.stats),
        profile(*context.stats->counting),
        call(*context.call),
        usual(std::same_as<From, FastCallContext>),
        frame_(context.frame) {}
  ~Scope() { call.busy = 0; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Shows, to a reader of the state, which requests the call is about.
  void await(const RequestArrayCache& cache, std::size_t count) {
    call.awaited = cache.entries();
    awaited_count_ = count;
  }

  // Just before MPI is called, once the arguments are recorded.
  void begin() {
    profile.calls += 1;
    call.stats = &stats;
    call.awaited_count = awaited_count_;
    thread.calls.bump(counted());
    call.busy = frame_;
    if (routine.is(state::trait::blocks) ? !stats.waits.skips(runtime::coarse_tick)
                                         : !usual && stats.is_due()) {
      began = runtime::ticks();
    }
  }

  // Just after.
  void end() {
    if (routine.is(state::trait::blocks)) return end_wait();
    if (likely(began == 0)) return;
    ended = runtime::ticks();
    const std::uint64_t own = runtime::span(began, ended);
    count_timed_call(profile, own);
    ticks = stats.take_sample(own, ended);
    profile.ticks += ticks;
    thread.mpi_ticks += is_outermost() ? ticks : 0;
  }

  void found_nothing() {
    progressed_ = false;
    profile.empty_polls += 1;
  }

  // Last of all.
  void count_progress() {
    if (progressed_) thread.progress.bump(counted());
  }

  const Routine& routine;
  ThreadState& thread;
  SiteStats& stats;
  state::Profile& profile;
  Call& call;
  const bool usual;  // known at compile time
  // Of the request that the call has made.
  Details* details = nullptr;
  const Request* made = nullptr;
  // All 0 if this call is not timed, or its time is only added up.
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  std::uint64_t ticks = 0;  // what the call stands for, as a sample too

 private:
  std::int64_t counted() const { return usual ? 1 : stats.counted; }

  // The time of a call from a callback is part of the outer one's.
  bool is_outermost() const { return usual || (stats.counted != 0 && &call == thread.first_call); }

  void end_wait() {
    if (began != 0 || unlikely(stats.waits.has_ticked(runtime::coarse_tick()))) {
      ended = runtime::ticks();
      if (stats.waits.adds_up(ended - began, runtime::coarse_tick)) {
        began = ended = 0;
      } else {
        const WaitTicks times = count_wait(stats, is_outermost(), began, ended);
        began = ended - times.own;
        ticks = times.charged;
      }
    }
    if (is_outermost()) thread.last_blocking = stats.site;
  }

  std::uintptr_t frame_;
  std::size_t awaited_count_ = 0;
  bool progressed_ = true;
};

}  // namespace mpireq::track
