// Turns the fatal signal that ends a rank into the event Crashed.
#pragma once

#include "interpose/front/signal_interface.hpp"

namespace mpireq::mpi {

void watch_for_crashes(const front::Signals& signals);

// The thread is ending the rank. If it does so in the handler of a fatal signal, that is a crash.
void before_deliberate_end();

// The thread is about to call longjmp, which is how a program survives abort().
void withdraw_abort();

}  // namespace mpireq::mpi
