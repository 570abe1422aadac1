// The handle values that MPI gives to every request that completes at once. They are learnt from
// the library, by local calls that move no data: no two vendors number them alike.
#pragma once

#include "interpose/mpi/library.hpp"

namespace mpireq::mpi {

bool is_shared(MPI_Request handle);

// With each new intracommunicator, before the program has it. Soon there is nothing left to learn.
void learn_shared_handles(MPI_Comm communicator, int size);

// After the program has made a one-sided request, so that the window is in an epoch.
void learn_shared_one_sided_handles(MPI_Win window);

}  // namespace mpireq::mpi
