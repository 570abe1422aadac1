// The ranks that a neighbourhood collective exchanges with, in the order of its blocks.
#pragma once

#include <vector>

#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {

struct Neighbours {
  std::vector<int> sources, destinations;  // any of them may be MPI_PROC_NULL
};

Neighbours neighbours_in(MPI_Comm handle, const track::Communicator& communicator);

}  // namespace mpireq::mpi
