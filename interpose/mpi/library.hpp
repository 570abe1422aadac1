// The MPI library of this process. A back end is not linked to one: the same ABI goes by several
// file names, and Python keeps it out of the global scope. Everything is looked up at run time.
#pragma once

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <cstdint>

#include "interpose/front/interface.hpp"
#include "library_features.hpp"

namespace mpireq::mpi {

// real.Isend is the library's PMPI_Isend, or null if it has none.
struct Library {
#define ROUTINE(member, name) decltype(&name) member;
#define OBJECT(name) void* name;
#define DATATYPE(name)
#include "library_contents.inc"
};

inline Library real;

// Returns false if this is not the library that the back end was built for.
bool load_library(const front::Front& front);

// The definition that the library itself would be given for a symbol.
void* as_library_sees(const char* name);

// Whether MPI gives this value to every request that completes at once.
bool is_shared(MPI_Request handle);

bool is_predefined(MPI_Datatype handle);

// Under its own ABI or the standard one.
bool built_on_mpich();

}  // namespace mpireq::mpi

#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) (static_cast<type>(::mpireq::mpi::real.name))
#endif
