// A thread that looks at the rank ten times a second and never calls MPI. It keeps the state's
// clock, timeline and copies, measures how long each thread has stood still, reports `stall`, and
// takes the threads' stacks.
#pragma once

#include <sys/types.h>

#include <vector>

namespace mpireq::track {

// `mpi_threads` are those that MPI is known to have started for itself.
void start_watchdog(std::vector<pid_t> mpi_threads);
void stop_watchdog();

// The rank may be about to die. Has the watchdog copy the state, and waits for that, though not for
// long: the file system may hang. Takes no lock.
void save_state_now();

}  // namespace mpireq::track
