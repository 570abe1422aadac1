// What the tracker knows of an MPI routine and of one call to it.
#pragma once

#include <mpireq/kinds.h>

#include <cstdint>

#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct Routine {
  const char* name;
  std::uint8_t kind;  // of the request that it creates, or 0
  std::uint16_t traits;
  std::uint16_t number = 0;  // its place in the generator's table

  constexpr bool is(std::uint16_t trait) const { return (traits & trait) != 0; }
  constexpr bool persistent() const {
    return kind == MPIREQ_KIND_PERSISTENT || kind == MPIREQ_KIND_PERSISTENT_COLLECTIVE ||
           kind == MPIREQ_KIND_PARTITIONED;
  }
};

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
