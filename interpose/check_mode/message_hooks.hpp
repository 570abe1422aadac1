// What the layer tells of point-to-point traffic. No hook is called with `mutex` held.
#pragma once

#include "interpose/check_mode/layer.hpp"
#include "interpose/mpi/messages.hpp"

namespace mpireq::check_mode {

enum class Ending : std::uint8_t {
  completed,
  freed,    // while active
  unknown,  // MPI gave an error, or the request cannot be followed
};

// Lives as long as the operation's request, or its blocking call.
struct MessageState {
  bool wants_status = false;  // even if the program ignores it
};

// Before and after each of the program's point-to-point calls, probes too. If `wants_status` is set
// before, a call that has a status parameter passes one after.
inline void message_posting(const Call&, const mpi::Message&, MessageState&) {}
inline void message_posted(const Call&, const mpi::Message&, MessageState&, int /*result*/,
                           const MPI_Status*) {}

// For those with a request. Here `call.tally` may be null.
inline void message_started(const Call&, MessageState&) {}
inline void message_cancelling(const Call&, MessageState&) {}
// Once for each post or start. A status comes if the operation completed and `wants_status` is set.
inline void message_ended(const Call&, MessageState&, Ending, const MPI_Status*) {}
inline void message_retired(MessageState&) {}

}  // namespace mpireq::check_mode
