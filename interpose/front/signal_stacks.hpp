// Alternate signal stacks for threads that have none. Without one, a stack overflow runs no
// handler.
#pragma once

#include <csignal>
#include <cstddef>

namespace mpireq::front {

// For the calling thread, and for each that starts from now on.
void start_providing_signal_stacks();

bool is_our_signal_stack(const stack_t& stack);

// With a guard page below it. Its ss_sp is null if there is no memory.
stack_t map_stack();

}  // namespace mpireq::front
