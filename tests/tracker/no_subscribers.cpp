// What a back end would define.
#include "interpose/track/events.hpp"
#include "interpose/track/faults.hpp"

namespace mpireq {

template <class Event>
void publish(const Event& /*event*/) {}

template void publish(const event::ExitedEarly&);
template void publish(const event::Crashed&);
template void publish(const event::NewPeak&);
template void publish(const event::Stalled&);

void track::give_up(const std::exception& /*error*/) noexcept { std::terminate(); }

}  // namespace mpireq
