// All that the generated wrappers use.
#pragma once

#include "interpose/mpi/collectives.hpp"
#include "interpose/mpi/completion.hpp"
#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/own_statuses.hpp"
#include "interpose/mpi/subscribers.hpp"

#define MPIREQ_FILL(member, value) \
  if constexpr (requires { to.member; }) to.member = value

namespace mpireq::mpi {

template <class Arguments>
Arguments filled(auto fill) {
  Arguments arguments;
  fill(arguments);
  return arguments;
}

// A wrapper returns through this, since its frame must outlast a call that it hands on.
inline int keeping_frame(int result) {
  asm volatile("" : "+r"(result));
  return result;
}

inline bool repeats_checked_call(const Routine& /*routine*/, const track::SiteStats& stats,
                                 const Requests& arguments) {
  return stats.profile.calls != 0 && arguments.handles && arguments.count.value_or(0) >= 0;
}

// The subscribers of one routine. Those that check a call come first.
template <class Call>
void before_call(const Call& call, Caller caller) {
  if constexpr (is_subscribed<event::Checking<Call>>) {
    if (may_check()) guarded([&] { publish(event::Checking<Call>{call}); });
  }
  if constexpr (is_subscribed<event::Before<Call>>) {
    if (current_routing > Routed::closed)
      guarded([&] { publish(event::Before<Call>{call, caller}); });
  }
}

template <class Call>
void after_call(const Call& call, Caller caller, int result) {
  if (result != MPI_SUCCESS || current_routing <= Routed::closed) return;
  guarded([&] { publish(event::After<Call>{call, caller}); });
}

template <class Call>
auto with_subscribers(const Call& call, Caller caller, auto run) {
  const auto words = call.words();
  WrappedCall wrapped;
  wrapped.enter(Call::signature, words.data(), caller, call.argument_class());
  if constexpr (is_subscribed<event::Checking<Call>> || is_subscribed<event::Before<Call>>) {
    before_call(call, caller);
  }
  const auto result = run();
  if constexpr (std::same_as<decltype(run()), int>) {
    wrapped.returned(result);
  } else {
    wrapped.returned(MPI_SUCCESS);
  }
  if constexpr (is_subscribed<event::After<Call>>) after_call(call, caller, result);
  return result;
}

// For a hot routine. Most calls that miss its fast path do so only to find their site, to be timed,
// or for --check.
template <class Call, class From>
int checked_if_new(const Call& call, From& slow, const auto& arguments, auto run) {
  static_assert(!is_subscribed<event::Checking<Call>> && !is_subscribed<event::Before<Call>> &&
                    !is_subscribed<event::After<Call>>,
                "a fast path publishes none of these");
  constexpr bool general = std::same_as<From, GeneralCall>;
  if (general && likely(current_routing == Routed::everything) && likely(!sees_every_call)) {
    slow.stats = track::fast_context(Call::routine, slow.caller).stats;
  }
  if (!general && !slow.stats) {
    guarded([&] {
      slow.stats = &track::current_thread_state().find_stats(Call::routine, slow.caller);
    });
  }
  decltype(call.words()) words;
  WrappedCall wrapped;
  if (unlikely(!slow.stats) ||
      unlikely(!repeats_checked_call(Call::routine, *slow.stats, arguments))) {
    words = call.words();
    wrapped.enter(Call::signature, words.data(), slow.caller, call.argument_class());
  }
  const int result = run();
  wrapped.returned(MPI_SUCCESS);  // its handler has dealt with a failure
  return result;
}

template <class Call>
inline constexpr bool has_work =
    !Call::routine.is(trait::local) || !Call::routine.is(trait::unchecked) ||
    Call::signature.changes_handles || is_subscribed<event::Before<Call>> ||
    is_subscribed<event::After<Call>>;

template <class Call, class... Parameters>
auto wrap_local(Parameters... values) {
  return with_subscribers(Call{values...}, MPIREQ_CALLER,
                          [=] { return (real.*Call::entry)(values...); });
}

template <class Call>
Binding bind(auto* general, auto* at_default_level) {
  return {&Call::routine,
          Call::signature.changes_handles,
          has_work<Call>,
          reinterpret_cast<void**>(&(real.*Call::entry)),
          reinterpret_cast<void*>(general),
          reinterpret_cast<void*>(at_default_level)};
}

// MPI_Pcontrol is variadic. Its next argument is in the same register either way.
template <class Call>
int wrap_variadic(int level, const void* next) {
  ProfileControl::second_argument = next;
  return with_subscribers(Call{level}, MPIREQ_CALLER,
                          [=] { return (real.*Call::entry)(level, next); });
}

// Only for their types.
template <class Call, class Result, class... Parameters>
auto* local_wrapper(Result (*)(Parameters...)) {
  return &wrap_local<Call, Parameters...>;
}
template <class Call, class Result>
auto* local_wrapper(Result (*)(int, ...)) {
  return &wrap_variadic<Call>;
}

// A routine with no handler. Unless there is work for it, its jump leads straight to MPI.
template <class Call>
Binding bind() {
  if constexpr (has_work<Call> || !Call::routine.is(trait::anytime)) {
    auto* wrapper = local_wrapper<Call>(real.*Call::entry);
    return bind<Call>(wrapper, wrapper);
  }
  return {};
}

}  // namespace mpireq::mpi
