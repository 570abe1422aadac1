// What keeps MPI initialised: MPI_Init, and any number of MPI Sessions.
#pragma once

#include "interpose/mpi/library.hpp"

namespace mpireq::mpi {

// A null `session` stands for MPI_Init.
void world_opened(const Session* session);
void world_closed(const Session* session);
bool world_is_open();
bool is_initialized();  // by MPI_Init

// The job's processes, from whatever is open. The caller frees it.
MPI_Group world_group();

// Tells a rank that only waits in MPI_Finalize from one whose callbacks may still communicate,
// by the header's `finalizing`. Call before the program can set an attribute.
void watch_for_last_callback();

}  // namespace mpireq::mpi
