// The layer's record of one of the program's requests, and the events of its life.
#pragma once

#include <optional>

#include "interpose/check_mode/buffers.hpp"
#include "interpose/check_mode/message_hooks.hpp"

namespace mpireq::check_mode {

struct Identity;

// Belongs to the thread that the program lets use the request; `mutex` guards the ways to it.
struct Request {
  const Routine* creator = nullptr;
  const state::Site* site = nullptr;
  state::Envelope envelope;
  MPI_Request handle{};  // MPI's own
  Identity* identity = nullptr;
  bool active = false;      // started, and not yet known to be complete
  bool unfinished = false;  // generalized, and MPI_Grequest_complete is still to come
  Buffers buffers;
  MessageState message;
};

// A record for the operation that the program's call is about to make.
Request& new_request(const Call& call);
void discard(Request& request);

// The call has succeeded. May put a handle of the layer's own into `*variable`.
void created(const Call& call, Request& request, MPI_Request* variable);
void started(const Call& call, Request& request);
void ended(const Call& call, Request& request, Ending ending, const MPI_Status* status = nullptr);
// The program's handle is no more.
void retire(const Call& call, Request& request);

}  // namespace mpireq::check_mode
