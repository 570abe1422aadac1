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

// Notices that MPI is ending the job over an error.
//
// A fatal error handler runs no MPI_Abort, atexit or destructor. A handler of our own in its place
// would change the job: MPI's message names the wrong routine, and on MPICH a communicator with no
// handler set follows that of MPI_COMM_WORLD. So the tool only listens to a call that the library
// makes on its way out. With a library that goes out another way, the finding is all that is lost.
void watch_for_fatal_errors();

}  // namespace mpireq::mpi
