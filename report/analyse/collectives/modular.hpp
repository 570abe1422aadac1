// Division in the arithmetic of 64-bit words, in which ranks add up their hashes.
#pragma once

#include <cstdint>

namespace mpireq::analyse::collectives {

// Newton's method: each step doubles the bits that are right, and 3 are at the start.
constexpr std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace mpireq::analyse::collectives
