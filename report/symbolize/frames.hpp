// Tells whose code a frame is: MPI's, the C runtime's, a library's or the user's.
#pragma once

#include <cstddef>

#include "report/symbolize/location.hpp"

namespace mpireq::symbolize {

// Drops the leading frames that are `routine` itself: another tool's wrapper, a shim, a C++
// binding.
void drop_mpi_frames(Stack& stack, std::string_view routine);

// Whether this is the C library starting a process or a thread.
bool is_start_up(const Location& location);

// How many frames are left without the start-up code at the bottom.
std::size_t program_depth(const Stack& stack);

bool has_user_frame(const Stack& stack);

// The innermost frame with a line of the user's own. Failing that, the innermost that is not
// in mpireq's headers or a language's runtime.
std::size_t user_frame(const Stack& stack);

}  // namespace mpireq::symbolize
