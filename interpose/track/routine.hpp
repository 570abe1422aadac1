// What the tracker knows of an MPI routine and of one call to it.
#pragma once

#include "report/format/routines.hpp"

namespace mpireq::track {

namespace trait = state::trait;
using format::Action;
using format::Routine;

struct Caller {
  std::uintptr_t return_address;
  std::uintptr_t frame;  // the wrapper's
};

}  // namespace mpireq::track

// In a wrapper's own body. Taking the frame address also makes the wrapper save its caller's frame
// pointer on the stack, where a remembered stack can check it.
#define MPIREQ_CALLER                                                                     \
  (::mpireq::track::Caller{reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)), \
                           reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))})
