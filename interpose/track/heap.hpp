// The heap behind a back end's `new`. It never calls malloc, which may be the program's own, may
// not be safe for a second thread, and may be what a signal has interrupted.
#pragma once

#include <cstddef>

namespace mpireq::track::heap {

// Lock-free. Throws std::bad_alloc.
void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t));
void release(void* memory);

}  // namespace mpireq::track::heap
