// The signatures of the predefined datatypes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "interpose/mpi/library.hpp"

namespace mpireq::check_mode {

struct Stretch {
  std::string_view type;  // empty if not known
  std::uint64_t bytes = 0;
  bool operator==(const Stretch&) const = default;
};

// A datatype holds these over and over. Neighbours differ in their type.
using Stretches = std::vector<Stretch>;

// By the standard's names, whatever the program has renamed. `type` must be valid, and `size` its.
Stretches basic_stretches(MPI_Datatype type, std::uint64_t size);

}  // namespace mpireq::check_mode
