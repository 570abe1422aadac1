// The shape of every handler: look, call MPI with the same arguments, look again, return the same.
#pragma once

#include "interpose/mpi/arguments.hpp"
#include "interpose/mpi/call_log.hpp"
#include "interpose/mpi/errors.hpp"
#include "interpose/mpi/routing.hpp"
#include "interpose/track/faults.hpp"
#include "interpose/track/scope.hpp"

namespace mpireq::mpi {

namespace trait = state::trait;
using track::Action;
using track::Caller;
using track::guarded;
using track::handle_bits;
using track::Routine;
using track::Scope;

// The call to MPI, for handlers that are not inlined into their wrappers.
using Forward = runtime::FunctionRef<int>;
using ForwardRequests = runtime::FunctionRef<int, MPI_Request*>;

// Returns call(). If an exception leaves it instead, as from an error handler, runs unwound().
template <class Call, class Unwound>
int call_or(Call call, Unwound unwound) {
  struct Guard {
    Unwound unwound;
    bool returned = false;
    ~Guard() {
      if (!returned) guarded(unwound);
    }
  } guard{unwound};
  const int result = call();
  guard.returned = true;
  return result;
}

// Without stats after a fault.
template <class From>
track::CallContext guarded_context(const Routine& routine, From from) {
  track::CallContext context;
  guarded([&] { context = track::any_context(routine, from); });
  return context;
}

// Calls come here while MPI is closed, and under --check those that take requests at any time.
[[gnu::noinline, gnu::flatten]] inline track::CallContext enter(const Routine& routine,
                                                                Caller caller) {
  const Routed routing = current_routing;
  if (routine.is(trait::takes_requests) ? routing != Routed::everything
                                        : routing == Routed::closed) {
    return {};
  }
  return guarded_context(routine, caller);
}

// From a hot routine's general wrapper. It has stats only if it is the outermost call.
struct GeneralCall : track::SlowCall {};

inline track::CallContext enter(const Routine& routine, GeneralCall call) {
  if (unlikely(!call.stats)) return enter(routine, call.caller);
  track::ThreadState* thread = track::this_thread_state;
  return {call.stats, thread, thread->first_call, call.caller.frame};
}

inline track::CallContext enter(const Routine& routine, track::SlowCall call) {
  return guarded_context(routine, call);
}

inline track::FastCallContext enter(const Routine& /*routine*/, track::FastCallContext context) {
  return context;
}

// For a site that is `detailed`: calls MPI, with the events of details.cpp around that. Gives the
// Details of the request that the call has made, if any.
template <class Arguments>
int forward_with_events(track::Call& call, const Arguments& arguments, Forward forward,
                        track::Details*& made);
int forward_with_events(track::Call& call, const Message& arguments, Forward forward,
                        track::Details*& made);
int forward_with_events(track::Call& call, const Requests& arguments, ForwardRequests forward,
                        track::Details*& made);

// The request's handle is no more, or the request cannot be told from others.
void discard(const track::Call& call, track::Details& details);

// Puts MPI's own handles in the place of tokens, for good. It needs no lock and no memory.
void remove_tokens(std::span<MPI_Request> handles);

// Calls before(scope), MPI and after(scope, result). `From` is what enter() takes. Only a
// general wrapper's serves --check and --trace.
template <class From, class Arguments, class Call, class Before, class After>
int intercept_any_result(const Routine& routine, From from, const Arguments& arguments,
                         Call forward, Before before, After after) {
  constexpr bool general = std::same_as<From, Caller> || std::same_as<From, GeneralCall>;
  constexpr bool takes_requests = std::same_as<Arguments, Requests>;
  MPI_Request* handles = nullptr;
  if constexpr (takes_requests) handles = arguments.handles;
  const auto as_given = [&] {
    if constexpr (takes_requests) {
      return forward(handles);
    } else {
      return forward();
    }
  };
  const auto untracked = [&] {
    if constexpr (general && takes_requests) remove_tokens({handles, arguments.size()});
    return as_given();
  };

  const auto context = enter(routine, from);
  if (!context.stats) return untracked();
  Scope scope(routine, context);
  try {
    before(scope);
  } catch (const std::exception& error) {
    track::give_up(error);
    return untracked();
  }
  scope.begin();
  const bool logged = general && unlikely(scope.stats.logged) && track::logging;
  if (logged) guarded([&] { log_entering(scope.call, arguments, scope.began); });
  const auto call_mpi = [&] {
    if constexpr (general) {
      if (unlikely(scope.stats.detailed)) {
        track::Details* made = nullptr;  // not the scope's, which would then live in memory
        const int result = forward_with_events(scope.call, arguments, forward, made);
        scope.details = made;
        return result;
      }
    }
    return as_given();
  };
  const int result =
      call_or(call_mpi, [call = &scope.call, handles] { call_unwound(*call, handles); });
  scope.end();
  // While the records of the call's requests exist.
  const auto log_result = [&] {
    guarded([&] { log_leaving(scope.call, arguments, result, scope.ended, scope.made); });
  };
  if (logged && takes_requests) log_result();
  guarded([&] { after(scope, result); });
  if (logged && !takes_requests) log_result();
  scope.count_progress();
  return result;
}

// The same, with succeeded(scope) only if MPI did not refuse the call.
template <class From, class Arguments, class Call, class Before, class Succeeded>
int intercept(const Routine& routine, From from, const Arguments& arguments, Call forward,
              Before before, Succeeded succeeded) {
  const auto after = [&](Scope& scope, int result) {
    if (result == MPI_SUCCESS) [[likely]] {
      succeeded(scope);
    } else {
      call_failed(scope.call, result);
    }
  };
  return intercept_any_result(routine, from, arguments, forward, before, after);
}

}  // namespace mpireq::mpi
