// The Wait and Test families. What completed is learnt from the call's outputs and from the handles
// before and after it, together; statuses are only ever read, and only after an error.
#pragma once

#include <utility>

#include "interpose/checks/null_spin.hpp"
#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {

// One call's completions.
class Completer {
 public:
  Completer(const Scope& scope, track::Watch& watch, const Requests& arguments)
      : lane_(scope.lane),
        by_(scope.tally),
        watch_(watch),
        handles_(arguments.handles),
        one_handle_(!arguments.count),
        call_{scope.began, scope.ended, scope.routine.is(trait::blocks)},
        ticks_(scope.ticks) {}

  // MPI says that the requests at index(0) to index(count - 1) are complete, or were not active.
  // Returns whether any was active.
  template <class Index>
  bool complete(std::size_t count, Index index) {
    // Requests that were complete from the start held nobody up, and pay only if none other can.
    std::size_t pending = 0;
    std::size_t shared = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const track::Entry entry = watch_[index(at)];
      shared += entry.is_shared();
      pending += entry.request() && entry.request()->active() && !is_done(*entry.request());
    }
    const std::uint64_t ticks = ticks_ + std::exchange(watch_.unpaid_ticks, 0);
    const std::size_t payers = pending > 0 ? pending : shared;
    share_ = payers > 1 ? ticks / payers : ticks;
    share_if_done_ = pending > 0 ? 0 : share_;
    for (std::size_t at = 0; at < count; ++at) finish(index(at));
    return any_active_;
  }

  // Where MPI's word is missing or cannot be trusted: ends the requests whose handles became null.
  void sweep_nulled();
  // MPI has found none active. MPICH says so of a started persistent receive from MPI_PROC_NULL.
  bool sweep_persistent();
  void failed(const track::Call& call, const Requests& arguments, int result);
  // An exception has left the call.
  void interrupted();

 private:
  static bool is_done(const track::Request& request) { return request.has(state::flag::complete); }

  void finish(std::size_t index) {
    const track::Entry entry = watch_[index];
    if (entry.empty()) return;
    const bool gone = handles_[index] == MPI_REQUEST_NULL;
    if (entry.is_shared()) {
      if (gone) finish_shared(entry.shared(), index);
      return;
    }
    track::Request& request = *entry.request();
    // The same handle twice in one array.
    if (!entry.live(handle_bits(watch_.handle<MPI_Request>(index)))) [[unlikely]] {
      return watch_.clear(index, MPI_REQUEST_NULL);
    }
    if (!gone && (!request.active() || !request.creator().persistent)) [[unlikely]] {
      return left_as_it_was(request);
    }
    if (request.active()) {
      any_active_ = true;
      track::count_completion(lane_, request, call_, is_done(request) ? share_if_done_ : share_,
                              watch_.polls_of(request));
    }
    if (gone) {
      watch_.clear(index, MPI_REQUEST_NULL);
      track::retire(lane_, request);
    } else {
      request.flags = state::flag::ever_started;
      request.status = state::Status::inactive;
    }
  }

  void finish_shared(track::SharedValue& value, std::size_t index) {
    any_active_ = true;
    watch_.clear(index, MPI_REQUEST_NULL);
    const auto count = [&](track::Request& request) {
      track::count_completion(lane_, request, call_, share_if_done_, 0);
    };
    if (!track::retire_shared(lane_, by_, value, &handles_[index], count)) [[unlikely]] {
      checks::stale_handle(by_, one_handle_ ? -1 : static_cast<std::int64_t>(index));
    }
  }

  void left_as_it_was(track::Request& request) {
    if (request.active()) {
      request.set(state::flag::doubtful);
      request_failed_silently(by_, request);
    } else if (call_.waited && !request.has(state::flag::ever_started)) {
      checks::never_started(by_, request);
    }
  }

  track::Lane& lane_;
  track::Tally& by_;
  track::Watch& watch_;
  const MPI_Request* handles_;
  bool one_handle_;
  track::Completion call_;
  std::uint64_t ticks_;
  std::uint64_t share_ = 0;
  std::uint64_t share_if_done_ = 0;
  bool any_active_ = false;
};

// Returns call(). If an exception leaves it instead, as from an error handler, runs unwound().
template <class Call, class Unwound>
int call_or(Call call, Unwound unwound) {
  struct Guard {
    Unwound& unwound;
    bool returned = false;
    ~Guard() {
      if (!returned) guarded(unwound);
    }
  } guard{unwound};
  const int result = call();
  guard.returned = true;
  return result;
}

enum class Outcome : std::uint8_t { not_yet, completed, none_active };

// judge(completer, watch) gives the outcome of a call that succeeded.
template <class Call, class Judge>
int complete(const Routine& routine, Caller caller, const Requests& arguments, Call forward,
             Judge judge) {
  track::Watch* watch = nullptr;
  const auto after = [&](Scope& scope, int result) {
    if (result != MPI_SUCCESS) [[unlikely]] {
      return Completer(scope, *watch, arguments).failed(scope.call, Requests(arguments), result);
    }
    const Outcome outcome = judge([&] { return Completer(scope, *watch, arguments); }, *watch);
    if (outcome == Outcome::not_yet) {
      scope.found_nothing();
      watch->count_empty_poll();
      watch->unpaid_ticks += scope.ticks;
    } else if (outcome == Outcome::none_active) [[unlikely]] {
      checks::found_no_active_request(scope.lane, scope.tally, arguments.handles);
    }
  };
  const Scope* entered = nullptr;
  const auto before = [&](Scope& scope) {
    watch = &take_in(scope, arguments);
    entered = &scope;
  };
  const auto unwound = [&] {
    if (entered) Completer(*entered, *watch, arguments).interrupted();
  };
  return intercept_any_result(
      routine, caller, before, [&] { return call_or(forward, unwound); }, after);
}

template <class Call>
int complete_all(const Routine& routine, Caller caller, const Requests& arguments, Call forward) {
  return complete(routine, caller, arguments, forward, [&](auto completer, track::Watch& watch) {
    const std::size_t size = arguments.size();
    if (routine.is(trait::polls) && !*arguments.flag) {
      if (arguments.count && !watch.holds(arguments.handles)) completer().sweep_nulled();
      return Outcome::not_yet;
    }
    // An empty array is how a rank with no neighbours waits for them all.
    const bool active = size == 0 || completer().complete(size, [](std::size_t at) { return at; });
    return active ? Outcome::completed : Outcome::none_active;
  });
}

template <class Call>
int complete_any(const Routine& routine, Caller caller, const Requests& arguments, Call forward) {
  return complete(routine, caller, arguments, forward, [&](auto completer, track::Watch&) {
    if (routine.is(trait::polls) && !*arguments.flag) return Outcome::not_yet;
    if (*arguments.index == MPI_UNDEFINED) [[unlikely]] {
      return completer().sweep_persistent() ? Outcome::completed : Outcome::none_active;
    }
    completer().complete(1, [&](std::size_t) -> std::size_t { return *arguments.index; });
    return Outcome::completed;
  });
}

template <class Call>
int complete_some(const Routine& routine, Caller caller, const Requests& arguments, Call forward) {
  return complete(routine, caller, arguments, forward, [&](auto completer, track::Watch&) {
    if (*arguments.outcount == 0) return Outcome::not_yet;
    if (*arguments.outcount == MPI_UNDEFINED) [[unlikely]] {
      return completer().sweep_persistent() ? Outcome::completed : Outcome::none_active;
    }
    completer().complete(*arguments.outcount,
                         [&](std::size_t at) -> std::size_t { return arguments.indices[at]; });
    return Outcome::completed;
  });
}

}  // namespace mpireq::mpi
