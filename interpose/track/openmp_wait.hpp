// Tells whether a sample shows a thread that waits in an OpenMP runtime.
#pragma once

#include <cstdint>

#include "interpose/track/unwind.hpp"

namespace mpireq::track {

// A thread that only passes through the runtime, as for its next loop iteration, does not wait.
bool waits_in_openmp(const Unwound& stack, std::uintptr_t instruction, bool blocked);

}  // namespace mpireq::track
