// One call of the program's, from the wrapper's entry until it is left, by return or by exception.
#pragma once

#include <concepts>

#include "interpose/runtime/clock.hpp"
#include "interpose/track/lane.hpp"

namespace mpireq::track {

// Where a call is counted, and where it shows while it lasts.
struct Entrance {
  Tally* tally = nullptr;
  Call* call = nullptr;
  std::uintptr_t frame = 0;  // the wrapper's
};

// Of the program's own outermost call, by the stack that came this way last. Such a call can go on
// to MPI with its arguments still in their registers.
struct UsualEntrance : Entrance {
  // Counts down to the site's next sample, which must take the other entrance.
  bool spares_timing(const Routine& routine) const {
    return routine.is(state::trait::blocks) || usually(--tally->until_timed != 0);
  }
};

// A call that did not take the usual entrance, with its tally if that was found.
struct Declined {
  Caller caller;
  Tally* tally;
};

// Without a tally if the call is not of that sort.
inline UsualEntrance usual_entrance(const Routine& routine, Caller caller) {
  Lane* lane = this_lane;
  if (seldom(!lane) || seldom(lane->first_call->busy.own() != 0)) return {};
  return {lane->stacks.recent(routine, caller), lane->first_call, caller.frame};
}

inline Entrance any_entrance(const Routine& routine, Declined call) {
  Lane& lane = current_lane();
  Tally& tally = call.tally ? *call.tally : lane.find_tally(routine, call.caller);
  return {&tally, &lane.free_call(call.caller, tally), call.caller.frame};
}
inline Entrance any_entrance(const Routine& routine, Caller caller) {
  return any_entrance(routine, {caller, current_lane().stacks.recent(routine, caller)});
}

// Its address must not reach a function that is not inlined into the hot wrappers, or it would live
// in memory and not in registers.
class Scope {
 public:
  template <std::derived_from<Entrance> From>
  Scope(const Routine& called, From entrance)
      : routine(called),
        lane(*entrance.tally->lane),
        tally(*entrance.tally),
        profile(*entrance.tally->counting),
        call(*entrance.call),
        usual(std::same_as<From, UsualEntrance>),
        frame_(entrance.frame) {}
  ~Scope() { call.busy = 0; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Shows, to a reader of the state, which requests the call is about.
  void await(const Watch& watch, std::size_t count) {
    call.awaited = watch.entries();
    awaited_count_ = count;
  }

  // Just before MPI is called, once the arguments are recorded.
  void begin() {
    profile.calls += 1;
    call.tally = &tally;
    call.awaited_count = awaited_count_;
    lane.calls.bump(counted());
    call.busy = frame_;
    if (routine.is(state::trait::blocks) || (!usual && tally.is_due())) began = runtime::ticks();
  }

  // Just after.
  void end() {
    if (!routine.is(state::trait::blocks) && began == 0) [[likely]] {
      return;
    }
    ended = runtime::ticks();
    std::uint64_t own = ended - began;  // past the most, if the counter went back
    if (seldom(own < profile.min_ticks) || seldom(own > profile.max_ticks)) {
      own = runtime::span(began, ended);
      profile.min_ticks = std::min(profile.min_ticks, own);
      profile.max_ticks = std::max(profile.max_ticks, own);
    }
    ticks = routine.is(state::trait::blocks) ? own : tally.take_sample(own, ended);
    profile.timed_calls += 1;
    profile.ticks += ticks;
  }

  void found_nothing() {
    progressed_ = false;
    profile.empty_polls += 1;
  }

  // Last of all.
  void count_progress() {
    if (progressed_) lane.progress.bump(counted());
  }

  const Routine& routine;
  Lane& lane;
  Tally& tally;
  state::Profile& profile;
  Call& call;
  const bool usual;  // known at compile time
  // All 0 if this call is not timed.
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  std::uint64_t ticks = 0;  // what the call stands for, as a sample too

 private:
  std::int64_t counted() const { return usual ? 1 : tally.counted; }

  std::uintptr_t frame_;
  std::size_t awaited_count_ = 0;
  bool progressed_ = true;
};

}  // namespace mpireq::track
