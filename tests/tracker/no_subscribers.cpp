// What a back end would define.
#include "interpose/track/events.hpp"

namespace mpireq {

template <class Event>
void publish(const Event& /*event*/) {}

template void publish(const event::ExitedEarly&);
template void publish(const event::NewPeak&);
template void publish(const event::Stalled&);

}  // namespace mpireq
