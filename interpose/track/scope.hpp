// One call of the program's, from the wrapper's entry until it is left, by return or by exception.
#pragma once

#include "interpose/runtime/clock.hpp"
#include "interpose/track/lane.hpp"

namespace mpireq::track {

class Scope {
 public:
  Scope(const Routine& called, Caller caller)
      : routine(called),
        lane(current_lane()),
        tally(lane.tally_at(called, caller)),
        profile(lane.profile(tally)),
        call(lane.free_call(caller)),
        frame_(caller.frame) {
    call.awaited_count = 0;
  }
  ~Scope() {
    call.busy = 0;
    if (progressed) lane.progress += tally.counted;
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Shows, to a reader of the state, which requests the call is about.
  void await(const Watch& watch) {
    call.awaited = watch.entries();
    call.awaited_count = watch.size();
  }

  // Just before MPI is called, once the arguments are recorded.
  void begin() {
    call.tally = &tally;
    lane.calls += tally.counted;
    call.busy = frame_;
    profile.calls += 1;
    if (routine.is(state::trait::blocks) || --tally.until_timed == 0) began = runtime::ticks();
  }

  // Just after.
  void end() {
    if (!routine.is(state::trait::blocks) && began == 0) [[likely]] {
      return;
    }
    ended = runtime::ticks();
    const std::uint64_t own = runtime::span(began, ended);
    ticks = routine.is(state::trait::blocks) ? own : tally.take_sample(own, ended);
    if (own < profile.min_ticks || profile.timed_calls == 0) profile.min_ticks = own;
    if (own > profile.max_ticks) profile.max_ticks = own;
    profile.timed_calls += 1;
    profile.ticks += ticks;
  }

  void found_nothing() {
    progressed = false;
    profile.empty_polls += 1;
  }

  const Routine& routine;
  Lane& lane;
  Tally& tally;
  state::Profile& profile;
  Call& call;
  // All 0 if this call is not timed.
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  std::uint64_t ticks = 0;
  bool progressed = true;

 private:
  std::uintptr_t frame_;
};

}  // namespace mpireq::track
