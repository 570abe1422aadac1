// The Wait and Test families. What completed is learnt from the call's outputs and from the handles
// before and after it, together; statuses are only ever read, and only after an error.
#pragma once

#include "interpose/mpi/completed.hpp"
#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {

enum class Outcome : std::uint8_t { not_yet, completed, none_active };

// judge(call, cache, ticks) gives the outcome of a call that succeeded; call() is its timed record.
template <class From, class Call, class Judge>
int complete(const Routine& routine, From from, const Requests& arguments, Call forward,
             Judge judge) {
  track::RequestArrayCache* cache = nullptr;
  const auto before = [&](Scope& scope) {
    cache = &take_in(scope, arguments);
    if (arguments.count) {
      scope.call.outputs = {arguments.handles, arguments.statuses, arguments.index,
                            arguments.outcount, arguments.indices};
    } else {
      scope.call.outputs.handles = nullptr;
    }
  };
  const auto after = [&](Scope& scope, int result) {
    const auto timed = [&]() -> track::Call& {
      scope.call.timing = {scope.began, scope.ended};
      return scope.call;
    };
    if (unlikely(result != MPI_SUCCESS)) {
      return completion_failed(timed(), *cache, arguments.handles, result);
    }
    const Outcome outcome = judge(timed, *cache, scope.ticks);
    if (outcome == Outcome::not_yet) {
      scope.found_nothing();
      cache->count_empty_poll(arguments.size());
      cache->uncharged_ticks += scope.ticks;
    } else if (unlikely(outcome == Outcome::none_active)) {
      publish_no_active_request(scope.stats, arguments.handles);
    }
  };
  return intercept_any_result(routine, from, arguments, forward, before, after);
}

inline Outcome outcome_of(bool any_active) {
  return any_active ? Outcome::completed : Outcome::none_active;
}

template <class From, class Call>
int complete_all(const Routine& routine, From from, const Requests& arguments, Call forward) {
  const auto judge = [&](auto call, track::RequestArrayCache& cache, std::uint64_t ticks) {
    if (routine.is(trait::polls) && likely(!*arguments.flag)) {
      if (arguments.count && !cache.holds(arguments.handles, arguments.size())) {
        sweep_nulled(call(), cache, arguments.handles);
      }
      return Outcome::not_yet;
    }
    // An empty array is how a rank with no neighbours waits for them all.
    return outcome_of(arguments.size() == 0 ||
                      completed_all(call(), cache, arguments.handles, ticks));
  };
  return complete(routine, from, arguments, forward, judge);
}

template <class From, class Call>
int complete_any(const Routine& routine, From from, const Requests& arguments, Call forward) {
  const auto judge = [&](auto call, track::RequestArrayCache& cache, std::uint64_t ticks) {
    if (routine.is(trait::polls) && likely(!*arguments.flag)) return Outcome::not_yet;
    if (*arguments.index == MPI_UNDEFINED) {
      return outcome_of(sweep_persistent(call(), cache, arguments.handles));
    }
    completed_some(call(), cache, arguments.handles, ticks, arguments.index, 1);
    return Outcome::completed;
  };
  return complete(routine, from, arguments, forward, judge);
}

template <class From, class Call>
int complete_some(const Routine& routine, From from, const Requests& arguments, Call forward) {
  const auto judge = [&](auto call, track::RequestArrayCache& cache, std::uint64_t ticks) {
    if (*arguments.outcount == 0) return Outcome::not_yet;
    if (*arguments.outcount == MPI_UNDEFINED) {
      return outcome_of(sweep_persistent(call(), cache, arguments.handles));
    }
    completed_some(call(), cache, arguments.handles, ticks, arguments.indices, *arguments.outcount);
    return Outcome::completed;
  };
  return complete(routine, from, arguments, forward, judge);
}

}  // namespace mpireq::mpi
