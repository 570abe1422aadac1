// Notices that MPI is ending the job over an error.
//
// A fatal error handler runs no MPI_Abort, atexit or destructor. A handler of our own in its place
// would change the job: MPI's message names the wrong routine, and on MPICH a communicator with no
// handler set follows that of MPI_COMM_WORLD. So the tool only listens to a call that the library
// makes on its way out. With a library that goes out another way, the finding is all that is lost.
#pragma once

namespace mpireq::mpi {

void watch_for_fatal_errors();

}  // namespace mpireq::mpi
