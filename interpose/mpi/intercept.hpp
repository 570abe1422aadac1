// The shape of every wrapper: look, call MPI with the same arguments, look again, return the same.
#pragma once

#include <exception>
#include <optional>

#include "interpose/mpi/errors.hpp"
#include "interpose/mpi/library.hpp"
#include "interpose/mpi/routing.hpp"
#include "interpose/track/scope.hpp"

namespace mpireq::mpi {

namespace trait = state::trait;
using track::Caller;
using track::handle_bits;
using track::Routine;
using track::Scope;

// The call to MPI, for handlers that are not inlined into their wrappers.
class Forward {
 public:
  template <class Function>
  Forward(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function),
        call_([](const void* it) -> int { return (*static_cast<const Function*>(it))(); }) {}
  int operator()() const { return call_(function_); }

 private:
  const void* function_;
  int (*call_)(const void*);
};

// Only the tool's own code is guarded: an exception from one of the program's callbacks, or the
// unwinding of a cancelled thread, passes through.
template <class Work>
void guarded(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    give_up(error);
  }
}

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

// A wrapper returns through this, since its frame must outlast a call that it hands on.
inline int keeping_frame(int result) {
  asm volatile("" : "+r"(result));
  return result;
}

// Without stats after a fault.
template <class From>
track::CallContext guarded_context(const Routine& routine, From from) {
  track::CallContext context;
  guarded([&] { context = track::any_context(routine, from); });
  return context;
}
[[gnu::noinline, gnu::flatten]] inline track::CallContext enter(const Routine& routine,
                                                                Caller caller) {
  return guarded_context(routine, caller);
}
inline track::CallContext enter(const Routine& routine, track::SlowCall call) {
  return guarded_context(routine, call);
}
inline track::FastCallContext enter(const Routine& /*routine*/, track::FastCallContext context) {
  return context;
}

// Calls before(scope), forward() and after(scope, result). `From` is what enter() takes.
template <class From, class Before, class Call, class After>
int intercept_any_result(const Routine& routine, From from, Before before, Call forward,
                         After after) {
  const auto context = enter(routine, from);
  if (!context.stats) return forward();
  Scope scope(routine, context);
  try {
    before(scope);
  } catch (const std::exception& error) {
    give_up(error);
    return forward();
  }
  scope.begin();
  const int result = call_or(forward, [call = &scope.call] { call_abandoned(*call); });
  scope.end();
  guarded([&] { after(scope, result); });
  scope.count_progress();
  return result;
}

// The same, with succeeded(scope) only if MPI did not refuse the call.
template <class From, class Before, class Call, class Succeeded>
int intercept(const Routine& routine, From from, Before before, Call forward, Succeeded succeeded) {
  return intercept_any_result(routine, from, before, forward, [&](Scope& scope, int result) {
    if (result == MPI_SUCCESS) [[likely]] {
      succeeded(scope);
    } else {
      call_failed(scope.call, result);
    }
  });
}

}  // namespace mpireq::mpi
