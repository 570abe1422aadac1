// One call of the program's, from the wrapper's entry until it is left, by return or by exception.
#pragma once

#include "interpose/runtime/clock.hpp"
#include "interpose/track/lane.hpp"

namespace mpireq::track {

// Where a call is counted, and where it shows while it lasts.
struct Entrance {
  Lane* lane = nullptr;
  Tally* tally = nullptr;
  Call* call = nullptr;
  Caller caller;
};

// Of the program's own outermost call, by the stack that came this way last, and not picked as a
// sample. Such a call can go on to MPI with its arguments still in their registers.
struct UsualEntrance : Entrance {};

// Without a tally if the call is not of that sort.
inline UsualEntrance usual_entrance(const Routine& routine, Caller caller) {
  Lane* lane = this_lane;
  if (seldom(!lane) || seldom(lane->first_call->busy != 0)) return {};
  const KnownStack* stack = lane->stacks.recent(routine, caller);
  if (!stack) return {};
  if (!routine.is(state::trait::blocks) && seldom(stack->tally().until_timed == 1)) return {};
  return {lane, &stack->tally(), lane->first_call, caller};
}

inline Entrance any_entrance(const Routine& routine, Caller caller) {
  Lane& lane = current_lane();
  return {&lane, &lane.tally_at(routine, caller), &lane.free_call(caller), caller};
}

// Its address must not reach a function that is not inlined into the hot wrappers, or it would live
// in memory and not in registers.
class Scope {
 public:
  Scope(const Routine& called, Entrance entrance)
      : routine(called),
        lane(*entrance.lane),
        tally(*entrance.tally),
        profile(*entrance.tally->counting),
        call(*entrance.call),
        frame_(entrance.caller.frame) {
    call.awaited_count = 0;
  }
  Scope(const Routine& called, UsualEntrance entrance) : Scope(called, Entrance{entrance}) {
    usual = true;
  }
  ~Scope() { call.busy = 0; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Shows, to a reader of the state, which requests the call is about.
  void await(const Watch& watch) {
    call.awaited = watch.entries();
    call.awaited_count = watch.size();
  }

  // Just before MPI is called, once the arguments are recorded.
  void begin() {
    profile.calls += 1;
    call.tally = &tally;
    lane.calls += counted();
    call.busy = frame_;
    if (routine.is(state::trait::blocks) || (!usual && tally.until_timed == 1)) {
      began = runtime::ticks();
    } else {
      --tally.until_timed;
    }
  }

  // Just after.
  void end() {
    if (!routine.is(state::trait::blocks) && began == 0) [[likely]] {
      return;
    }
    ended = runtime::ticks();
    const std::uint64_t own = runtime::span(began, ended);
    ticks = routine.is(state::trait::blocks) ? own : tally.take_sample(own, ended);
    if (own < profile.min_ticks) [[unlikely]] {
      profile.min_ticks = own;
    }
    if (own > profile.max_ticks) [[unlikely]] {
      profile.max_ticks = own;
    }
    profile.timed_calls += 1;
    profile.ticks += ticks;
  }

  void found_nothing() {
    progressed_ = false;
    profile.empty_polls += 1;
  }

  // Last of all.
  void count_progress() {
    if (progressed_) lane.progress += counted();
  }

  const Routine& routine;
  Lane& lane;
  Tally& tally;
  state::Profile& profile;
  Call& call;
  bool usual = false;  // known at compile time
  // All 0 if this call is not timed.
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  std::uint64_t ticks = 0;

 private:
  std::int64_t counted() const { return usual ? 1 : tally.counted; }

  std::uintptr_t frame_;
  bool progressed_ = true;
};

}  // namespace mpireq::track
