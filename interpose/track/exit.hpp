// Tells a rank that ends of its own accord from one that is made to.
#pragma once

#include <string_view>

#include "interpose/track/routine.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::track {

inline constexpr Routine exit_routine{"exit"};

bool is_handling_signal();

// The mangled name, if the frame lies in a function that its library exports.
std::string_view exported_function(const state::Frame& frame);

// From a destructor, as the process exits with MPI still open. Publishes ExitedEarly, or Crashed
// for a Fortran runtime error, unless a signal or MPI itself has brought that about.
// Returns whether the exit is surely the rank's own.
bool examine_exit(bool by_session);

}  // namespace mpireq::track
