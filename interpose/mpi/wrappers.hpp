// All that the generated wrappers use.
#pragma once

#include "interpose/mpi/completion.hpp"
#include "interpose/mpi/handlers.hpp"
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

template <class Call>
void check_call(const Call& call, OutermostCall& outermost) {
  std::uint64_t key = 0;
  if constexpr (requires { call.class_of(); }) {
    key = call_key(Call::routine, call.class_of());
    if (is_known_correct(key, call.highest_rank())) key = known_correct;
  }
  if (unlikely(key != known_correct)) {
    const auto words = call.words();
    outermost.check({Call::routine, Call::parameters, words.data()}, key);
  }
  if constexpr (is_subscribed<event::Checking<Call>>) {
    if (may_check()) guarded([&] { publish(event::Checking<Call>{call}); });
  }
}

template <class Call>
auto with_subscribers(const Call& call, Caller caller, auto run) {
  OutermostCall outermost(Call::routine, caller);
  if (outermost) check_call(call, outermost);
  const bool open = current_routing > Routed::closed;
  if constexpr (is_subscribed<event::Before<Call>>) {
    if (open) guarded([&] { publish(event::Before<Call>{call, caller}); });
  }
  std::uint64_t given = 0;
  if constexpr (Call::changes_handles) {
    given = handle_in_and_out({Call::routine, Call::parameters, call.words().data()});
  }
  const auto result = run();
  if constexpr (std::same_as<decltype(run()), int> && !Call::routine.is(trait::unchecked)) {
    if (unlikely(result != MPI_SUCCESS) && outermost) outermost.failed(result);
  }
  if constexpr (Call::changes_handles) {
    if (result == MPI_SUCCESS) {
      handles_returned({Call::routine, Call::parameters, call.words().data()}, given);
    }
  }
  if constexpr (is_subscribed<event::After<Call>>) {
    if (result == MPI_SUCCESS && open) guarded([&] { publish(event::After<Call>{call, caller}); });
  }
  return result;
}

template <class Call>
inline constexpr bool has_work =
    !Call::routine.is(trait::local) || !Call::routine.is(trait::unchecked) ||
    Call::changes_handles || is_subscribed<event::Before<Call>> ||
    is_subscribed<event::After<Call>>;

template <class Call, class... Parameters>
auto wrap_local(Parameters... values) {
  return with_subscribers(Call{values...}, MPIREQ_CALLER,
                          [=] { return (real.*Call::entry)(values...); });
}

template <class Call>
Binding bind(auto* general, auto* at_default_level) {
  return {&Call::routine,
          Call::changes_handles,
          has_work<Call>,
          reinterpret_cast<void**>(&(real.*Call::entry)),
          reinterpret_cast<void*>(general),
          reinterpret_cast<void*>(at_default_level)};
}

// Only for their types. MPI_Pcontrol is variadic.
template <class Call, class Result, class... Parameters>
auto* local_wrapper(Result (*)(Parameters...)) {
  return &wrap_local<Call, Parameters...>;
}
template <class Call, class Result>
auto* local_wrapper(Result (*)(int, ...)) {
  return &wrap_local<Call, int>;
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
