// The MPI library of this process. A back end is not linked to one: the same ABI goes by several
// file names, and Python keeps it out of the global scope. Everything is looked up at run time.
#pragma once

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <cstdint>

#include "interpose/front/interface.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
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

// The same, but never through another tool: for calls that only we should see.
inline Library direct;

// Returns false if this is not the library that the back end was built for.
bool load_library(const front::Front& front);

// The definition that the library itself would be given for a symbol.
void* as_library_sees(const char* name);

// A routine that the library may have although this back end's mpi.h lacks it, or the reverse.
void* find_routine(const char* name);

// The standard's name. Empty for any other handle.
std::string_view predefined_name(MPI_Datatype handle);

// Where handles are addresses, this needs MPI to be open.
MPI_Request request_from_fortran(int handle);

// Where Fortran's integers are wider, Open MPI's bindings pass copies, which it frees unseen.
#ifdef OPEN_MPI
inline constexpr bool bindings_copy_arrays = sizeof(MPI_Fint) != sizeof(int);
#else
inline constexpr bool bindings_copy_arrays = false;
#endif

#if MPIREQ_HAS_SESSIONS
using Session = MPI_Session;
#else
using Session = void*;
#endif

}  // namespace mpireq::mpi

#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) (static_cast<type>(::mpireq::mpi::real.name))
#endif
