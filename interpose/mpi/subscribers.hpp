// Joins events to their subscribers, at compile time: the recorders, and each file in checks/.
#pragma once

#include <tuple>

#include "check_list.hpp"
#include "interpose/mpi/epoch_recorder.hpp"
#include "interpose/mpi/recorders.hpp"
#include "interpose/mpi/window_log.hpp"

namespace mpireq {

template <class... Each>
struct SubscriberList {
  template <class Subscriber, class Event>
  static constexpr bool wants = requires(const Event& event) {
    Subscriber::on(event);
  };

  template <class Event>
  static constexpr bool any_wants = (wants<Each, Event> || ...);

  template <class Subscriber, class Event>
  static void deliver(const Event& event) {
    if constexpr (wants<Subscriber, Event>) {
      if (Subscriber::level == Level::always || track::checking) Subscriber::on(event);
    }
  }

  static void deliver_to_each(const auto& event) { (deliver<Each>(event), ...); }

  struct Details : track::Details {
    std::tuple<typename Each::State...> states;
  };
};

using Subscribers =
    SubscriberList<mpi::ObjectRecorder, mpi::ProfileControl, mpi::WindowLog, mpi::BufferRecorder,
                   mpi::WindowRecorder, mpi::EpochRecorder, MPIREQ_CHECKS>;

template <class Event>
inline constexpr bool is_subscribed = Subscribers::any_wants<Event>;

template <class Event>
[[gnu::noinline]] void publish(const Event& event) {
  Subscribers::deliver_to_each(event);
}

template <class State>
State& state_of(track::Details& details) {
  return std::get<State>(static_cast<Subscribers::Details&>(details).states);
}

}  // namespace mpireq
