// MPI gives one handle value to several requests at once, and a freed value to the very next. So
// under --check the program gets a token instead, which is not given out again for a long time.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/track/handle_registry.hpp"

namespace mpireq::mpi {

struct Token : track::HandleRecord {
  static constexpr auto own_kind = track::HandleKind::token;
  MPI_Request value{};
  bool valid = false;  // If not, MPI may have given the value to a request of its own.
  // MPI's handle. It outlasts a generalized request that is freed before it is marked complete.
  MPI_Request own{};
  // Of the last request that it stood for, once that has ended.
  const track::Site *created = nullptr, *ended = nullptr;
  state::Envelope envelope;
  Token* next_spent = nullptr;
};

// Once. Tokens are used only if no handle can reach MPI without passing a wrapper.
void start_tokens(bool sees_every_handle);

// Null if the value is none. It takes no lock.
Token* find_token(std::uint64_t handle);

// For a new request: puts a token into the variable, where that is safe.
void give_token(const track::Call& call, track::Details& details, MPI_Request& variable);
void withdraw_token(const track::Call& call, const track::Details& details);
void recycle(Token& token);

// Tokens that are objects of MPI's must not outlive it, since a new session may follow.
void drop_spent_tokens(bool mpi_is_open);

// A complete request of MPI's, with an empty status.
MPI_Request new_complete_request();

}  // namespace mpireq::mpi
