#include "interpose/mpi/neighbours.hpp"

namespace mpireq::mpi {

Neighbours neighbours_in(MPI_Comm handle, const track::Communicator& communicator) {
  Neighbours all{std::vector<int>(communicator.sources),
                 std::vector<int>(communicator.destinations)};
  int topology = MPI_UNDEFINED;
  real.Topo_test(handle, &topology);
  if (topology == MPI_CART) {
    for (int at = 0; at < communicator.sources; at += 2) {
      real.Cart_shift(handle, at / 2, 1, &all.sources[at], &all.sources[at + 1]);
    }
    all.destinations = all.sources;
  }
  if (topology == MPI_GRAPH && communicator.sources > 0) {
    real.Graph_neighbors(handle, communicator.rank, communicator.sources, all.sources.data());
    all.destinations = all.sources;
  }
  if (topology == MPI_DIST_GRAPH && communicator.sources + communicator.destinations > 0) {
    std::vector<int> room(2 * std::size_t{1} + communicator.sources + communicator.destinations);
    std::vector<int> weights(room.size());
    int* destinations = &room[communicator.sources];
    real.Dist_graph_neighbors(handle, communicator.sources, room.data(), weights.data(),
                              communicator.destinations, destinations, weights.data());
    std::copy_n(room.data(), communicator.sources, all.sources.begin());
    std::copy_n(destinations, communicator.destinations, all.destinations.begin());
  }
  return all;
}

}  // namespace mpireq::mpi
