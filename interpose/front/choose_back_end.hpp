// Picks the back end for an MPI, from lib/mpireq/FAMILY-VERSION.so.
#pragma once

#include <array>
#include <climits>

#include "interpose/front/loaded_mpi.hpp"

namespace mpireq::front {

using Path = std::array<char, PATH_MAX>;

// Of the MPI's family, the newest that is not newer than the MPI, or else the oldest.
bool choose_back_end(const LoadedMpi& mpi, Path& chosen);

}  // namespace mpireq::front
