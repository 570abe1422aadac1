// A program may test a weak symbol to learn whether its MPI has a routine, as mpi4py does, or
// whether there is an MPI at all. The front exports every routine of every MPI, so those answers
// must be put right.
#pragma once

namespace mpireq::front {

// Nulls the weak references that only the front satisfies. `mpi` is the MPI library, which may lie
// outside the global scope, or null.
void withdraw_absent_routines(void* mpi);

}  // namespace mpireq::front
