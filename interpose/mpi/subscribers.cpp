// The events that come from track/, which is compiled once and knows no subscriber.
#include "interpose/mpi/subscribers.hpp"

namespace mpireq {

template void publish(const event::ExitedEarly&);
template void publish(const event::Crashed&);
template void publish(const event::NewPeak&);
template void publish(const event::Stalled&);
template void publish(const event::BufferActivated&);
template void publish(const event::BufferCompleted&);
template void publish(const event::BufferUsed&);
template void publish(const event::BufferReleased&);
template void publish(const event::BufferGone&);
template void publish(const event::BufferAccessed&);

}  // namespace mpireq
