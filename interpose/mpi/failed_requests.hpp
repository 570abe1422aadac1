// Which of an array of requests MPI has failed, from what the call has left behind so far.
#pragma once

#include <vector>

#include "interpose/track/thread_state.hpp"

namespace mpireq::mpi {

struct FailedRequest {
  const track::Request* request;
  int error_class;
};

// After the call, or from within its error handler. Empty if that cannot be told.
std::vector<FailedRequest> failed_requests(const track::Call& call, int error_class);

// Open MPI has ended the requests that succeeded, and is about to end those that failed.
void before_failed_requests_end(track::Call& call);

}  // namespace mpireq::mpi
