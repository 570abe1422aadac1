// The start and the end of tracking, and MPI_Pcontrol.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/mpi/world.hpp"

namespace mpireq::mpi {

struct Lifecycle {
  Session* session = nullptr;
  int code = 0;
};

// Another tool that lies between us and MPI_Init may make communicators before that returns. Starts
// tracking at the first, and returns whether it did.
bool start_within_init();

int initialize(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward);
int finalize(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward);
int abort_job(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward);
int control_profile(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward);

}  // namespace mpireq::mpi
