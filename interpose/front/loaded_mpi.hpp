// Finds the MPI library that the process has loaded, however it was loaded.
#pragma once

#include <array>

namespace mpireq::front {

struct LoadedMpi {
  void* library = nullptr;          // for dlsym; null if there is none
  const char* family = nullptr;     // "mpich", "openmpi" or "mpiabi"; null if none of these
  std::array<char, 128> version{};  // in the library's own words
};

LoadedMpi find_mpi();

// The first definition of a symbol that is not the front's own: in the global scope or, as when
// Python opened MPI, outside it.
void* find_elsewhere(const char* name);

const char* front_path();

// A program may test a weak symbol to learn whether its MPI has a routine, as mpi4py does, or
// whether there is an MPI at all. The front exports every routine of every MPI, so those answers
// must be put right. Nulls the weak references that only the front satisfies. `mpi` is the MPI
// library, which may lie outside the global scope, or null.
void withdraw_absent_routines(void* mpi);

}  // namespace mpireq::front
