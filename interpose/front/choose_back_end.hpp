// Picks the back end for an MPI, from lib/mpireq/FAMILY-VERSION.so.
#pragma once

#include <array>
#include <climits>
#include <span>

#include "interpose/front/loaded_mpi.hpp"

namespace mpireq::front {

using Path = std::array<char, PATH_MAX>;

// Of the MPI's family, the one that wraps the most of its routines, and then the fewest others. A
// version number would not tell: each vendor has its own. `routines` are Front::next.
bool choose_back_end(const LoadedMpi& mpi, std::span<void* const[2]> routines, Path& chosen);

}  // namespace mpireq::front
