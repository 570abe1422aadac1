// no-finalize: a rank exits, of its own accord, while MPI is still initialised.
#pragma once

#include "interpose/track/routine.hpp"

namespace mpireq::checks {

// From the wrapper of the call that has started MPI.
void remember_start(const track::Routine& routine, track::Caller caller);

// Whether the thread is in a signal handler, so that how it ends may not be the rank's own doing.
bool is_handling_signal();

// From a destructor, as the process exits. Returns false, with no finding, if a signal or MPI
// itself has brought that about.
bool check_exit(bool by_session);

}  // namespace mpireq::checks
