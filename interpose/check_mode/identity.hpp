// MPI gives one handle value to several requests at once, and a freed value to the very next. So
// the program gets a token instead, which is not given out again for a long time.
#pragma once

#include "interpose/check_mode/request.hpp"

namespace mpireq::check_mode {

// What a handle value in the program's hands stands for, or last stood for.
struct Identity : track::Interned {
  MPI_Request value{};
  bool is_token = false;
  Request* request = nullptr;  // null once it has ended
  std::uint64_t seen_in = 0;   // the last array that held it
  const state::Site* created = nullptr;
  const state::Site* ended = nullptr;
  state::Envelope envelope;
  // The standard lets a generalized request be marked complete after it was freed: MPI's handle.
  std::optional<MPI_Request> unfinished;
  Identity* next_spent = nullptr;
};

void start_identity(const front::Front& front);

// Returns false if the request cannot be told from others, and so cannot be followed.
bool give_identity(const Call& call, Request& request, MPI_Request* variable);
void withdraw_identity(const Call& call, Request& request);

// Puts MPI's own handle in the place of a token. Takes no lock.
void remove_token(MPI_Request& variable);

// With `mutex` held.
Identity* find_identity(MPI_Request value);
void recycle(Identity& token);

// A complete request of MPI's, with an empty status.
MPI_Request new_complete_request();

}  // namespace mpireq::check_mode
