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
auto with_subscribers(const Call& call, Caller caller, auto run) {
  if constexpr (is_subscribed<event::Before<Call>>) {
    guarded([&] { publish(event::Before<Call>{call, caller}); });
  }
  const auto result = run();
  if constexpr (is_subscribed<event::After<Call>>) {
    if (result == MPI_SUCCESS) guarded([&] { publish(event::After<Call>{call, caller}); });
  }
  return result;
}

template <class Call, class... Parameters>
auto wrap_local(Parameters... values) {
  return with_subscribers(Call{values...}, MPIREQ_CALLER,
                          [=] { return (real.*Call::entry)(values...); });
}

template <class Call>
Binding bind(auto* general, auto* at_default_level) {
  return {&Call::routine, reinterpret_cast<void**>(&(real.*Call::entry)),
          reinterpret_cast<void*>(general), reinterpret_cast<void*>(at_default_level)};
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

// A routine with no handler. Unless it has a subscriber, its jump leads straight to MPI.
template <class Call>
Binding bind() {
  if constexpr (is_subscribed<event::Before<Call>> || is_subscribed<event::After<Call>>) {
    auto* wrapper = local_wrapper<Call>(real.*Call::entry);
    return bind<Call>(wrapper, wrapper);
  }
  return {};
}

}  // namespace mpireq::mpi
