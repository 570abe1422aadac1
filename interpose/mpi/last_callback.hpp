// Tells a rank that only waits in MPI_Finalize from one whose callbacks may still communicate.
#pragma once

namespace mpireq::mpi {

// Call before the program can set an attribute. Sets the header's `finalizing` when the time comes.
void watch_for_last_callback();

}  // namespace mpireq::mpi
