// mpi-error: a call that MPI refused, or a request that it failed.
#pragma once

#include "interpose/mpi/error_classes.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::mpi {

// After MPI returned `code`.
[[gnu::cold]] void call_failed(const track::Call& call, int code);

// An exception or a longjmp is leaving the call, so whether MPI accepted it is never known.
[[gnu::cold]] void call_abandoned(const track::Call& call);

// MPI said that all went well, yet left the handle as it was.
void request_failed_silently(const track::SiteStats& by, const track::Request& request);

// MPI is about to end the job over an error of this class, in the calling thread's current call.
void call_is_fatal(int error_class);

}  // namespace mpireq::mpi
