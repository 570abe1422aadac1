// Learns of the memory that the program releases, by redirecting what its files import.
#pragma once

#include "interpose/track/thread_state.hpp"

namespace mpireq::track {

// Now and then, looks for files that were loaded since the last look.
void hook_releases(const Call& call);

}  // namespace mpireq::track
