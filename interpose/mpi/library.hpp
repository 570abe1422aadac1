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

// The same, past any other tool and --check: for calls that are nobody's business but ours.
inline Library direct;

// Returns false if this is not the library that the back end was built for.
bool load_library(const front::Front& front);

// The definition that the library itself would be given for a symbol.
void* as_library_sees(const char* name);

// A routine that the library may have although this back end's mpi.h lacks it, or the reverse.
void* find_routine(const char* name);

bool is_predefined(MPI_Datatype handle);

// Under its own ABI or the standard one.
bool built_on_mpich();

}  // namespace mpireq::mpi

#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) (static_cast<type>(::mpireq::mpi::real.name))
#endif
