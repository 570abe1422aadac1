// Tells a rank that ends of its own accord from one that is made to.
#pragma once

#include "interpose/track/routine.hpp"

namespace mpireq::track {

inline constexpr Routine exit_routine{"exit"};

bool is_handling_signal();

// From a destructor, as the process exits with MPI still open. Publishes ExitedEarly, unless a
// signal or MPI itself has brought that about. Returns whether the exit is surely the rank's own.
bool examine_exit(bool by_session);

}  // namespace mpireq::track
