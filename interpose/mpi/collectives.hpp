// Collectives that move data, in their blocking, nonblocking and persistent forms.
#pragma once

#include "interpose/mpi/intercept.hpp"

namespace mpireq::mpi {

// An array of counts or displacements: int, or a wider type in the large-count forms.
class Integers {
 public:
  Integers() = default;
  template <class Integer>
  Integers(const Integer* values)  // NOLINT(google-explicit-constructor)
      : data(values), width(sizeof(Integer)) {}

  std::int64_t operator[](int index) const {
    return width == sizeof(int) ? static_cast<const int*>(data)[index]
                                : static_cast<const std::int64_t*>(data)[index];
  }

  const void* data = nullptr;
  std::size_t width = 0;
};

// Many of these mean nothing on a given rank, and may then hold anything.
struct Side {
  const void* buffer = nullptr;
  MPI_Count count = 0;
  Integers counts;
  Integers displacements;
  MPI_Datatype type{};
  const MPI_Datatype* types = nullptr;
};

enum class Pattern : std::uint8_t {
  barrier,
  broadcast,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce,
  allreduce,
  exclusive_scan,
  reduce_scatter,
  neighbor_allgather,
  neighbor_alltoall,
};

struct Collective {
  Pattern pattern = Pattern::barrier;
  Side send, receive;
  std::optional<int> root;
  MPI_Comm communicator{};
  MPI_Request* request = nullptr;
};

int collective(const Routine& routine, Caller caller, const Collective& arguments, Forward forward);

}  // namespace mpireq::mpi
