// null-spin: a loop that keeps asking MPI to complete a request when none is active.
#pragma once

#include "interpose/track/thread_state.hpp"

namespace mpireq::checks {

// After each call of the Wait or Test family that found no active request in `array`.
void found_no_active_request(track::ThreadState& thread, track::SiteStats& stats,
                             const void* array);

}  // namespace mpireq::checks
