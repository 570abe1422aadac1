// What the layer tells of point-to-point traffic, for type-mismatch and unmatched. No hook is
// called with `mutex` held. A status is the program's own, or null if it passed none.
#pragma once

#include <array>

#include "interpose/check_mode/layer.hpp"
#include "interpose/checks/message_log.hpp"
#include "interpose/mpi/messages.hpp"

namespace mpireq::check_mode {

enum class Ending : std::uint8_t {
  completed,
  freed,    // while active
  unknown,  // MPI gave an error, or the request cannot be followed
};

// One direction of an operation.
struct Transfer {
  checks::MessageLog::Channel* channel = nullptr;
  checks::Payload payload;
  state::Batch* batch = nullptr;  // that counts it, from its start to its end
};

// Lives as long as the operation's request, or its blocking call.
struct MessageState {
  std::array<Transfer, 2> transfers;  // the second is the receive of a send-receive
  checks::PostingOrder posted;
  bool exchange = false;
  bool doubtful = false;
};

// Once, before any other.
void open_message_log();

// Before and after each of the program's point-to-point calls, probes too.
void message_posting(const Call& call, const mpi::Message& arguments, MessageState& state);
void message_posted(const Call& call, const mpi::Message& arguments, MessageState& state,
                    int result);

// For those with a request.
void message_started(MessageState& state);
void message_cancelling(MessageState& state);
// Once for each post or start.
void message_ended(const Call& call, MessageState& state, Ending ending, const MPI_Status* status);

}  // namespace mpireq::check_mode
