// mpi-error: a call that MPI refused, or a request that it failed.
#pragma once

#include "interpose/track/lane.hpp"

namespace mpireq::mpi {

// After MPI returned `code`. `failed` is the request that it is about, if the call tells.
[[gnu::cold]] void call_failed(const track::Call& call, int code,
                               const track::Request* failed = nullptr);

// MPI said that all went well, yet left the handle as it was.
void request_failed_silently(const track::Tally& by, const track::Request& request);

// MPI is about to end the job over an error of this class, in the calling thread's current call.
void call_is_fatal(int error_class);

}  // namespace mpireq::mpi
