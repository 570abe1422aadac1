// What the cases share. They run on two ranks, and any failed expectation ends the job.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <mpireq/request.hpp>
#include <span>

#define EXPECT(...) cases::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace cases {

using mpireq::PersistentRequest;
using mpireq::Request;
using mpireq::Status;

inline void expect(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "%s:%d: expected %s\n", file, line, text));
  std::_Exit(1);
}

inline int rank() {
  int result = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &result);
  return result;
}

inline int peer() { return 1 - rank(); }

// A rank that talks to itself decides the order in which its receives complete.
inline Request receive(int& value, int tag) {
  return mpireq::irecv(std::span(&value, 1), 0, tag, MPI_COMM_SELF);
}

inline PersistentRequest receive_init(int& value, int tag, int source = 0) {
  return mpireq::recv_init(std::span(&value, 1), source, tag, MPI_COMM_SELF);
}

inline void deliver(int tag) { MPI_Send(&tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF); }

template <class Exception, class Action>
Exception thrown(const Action& action) {
  try {
    action();
  } catch (const Exception& exception) {
    return exception;
  }
  expect(false, "an exception", __FILE__, __LINE__);
  std::abort();
}

template <class Action>
int refusal(const Action& action) {
  return thrown<mpireq::Error>(action).error_class();
}

}  // namespace cases
