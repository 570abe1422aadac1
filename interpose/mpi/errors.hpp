// Calls that do not end well.
#pragma once

#include "interpose/mpi/error_classes.hpp"
#include "interpose/mpi/library.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::mpi {

// After MPI returned `code`.
[[gnu::cold]] void call_failed(const track::Call& call, int code);

// An exception is leaving the call. `handles` are the program's, if the routine takes any.
[[gnu::cold]] void call_unwound(track::Call& call, const MPI_Request* handles);

// The thread is about to call longjmp, which may leave any of its calls.
void before_longjmp();

// MPI is about to end the job over an error of this class, in the calling thread's current call.
void call_is_fatal(int error_class);

}  // namespace mpireq::mpi
