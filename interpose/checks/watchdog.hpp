// A thread that looks at the rank ten times a second and never calls MPI. It keeps the state's
// clock and timeline, measures how long each thread has stood still, and reports `stall`.
#pragma once

#include <cstdint>

namespace mpireq::checks {

std::uint64_t count_threads();

// `mpi_threads` are those that MPI is known to have started for itself.
void start_watchdog(std::uint64_t mpi_threads);
void stop_watchdog();

}  // namespace mpireq::checks
