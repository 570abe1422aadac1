// bad-argument, for topologies, and for routines that need or forbid an intercommunicator.
#pragma once

#include <array>
#include <vector>

#include "interpose/mpi/calls.hpp"

namespace mpireq::checks::bad_topology {

namespace calls = mpi::calls;
using event::Checking;
using mpi::bad_argument;
using mpi::one_of;

// MPI is asked only about a communicator that is known.
inline const Communicator* known(MPI_Comm handle) {
  return mpi::may_check() ? find_communicator(state::Object::communicator, handle_bits(handle))
                          : nullptr;
}

inline int topology_of(MPI_Comm handle) {
  int topology = MPI_UNDEFINED;
  mpi::direct.Topo_test(handle, &topology);
  return topology;
}

inline const Communicator* with_topology(MPI_Comm handle, int wanted) {
  const Communicator* communicator = known(handle);
  if (!communicator || topology_of(handle) == wanted) return communicator;
  bad_argument(fmt::format("comm = {}, which has no {} topology", communicator->name.data(),
                           wanted == MPI_CART    ? "Cartesian"
                           : wanted == MPI_GRAPH ? "graph"
                                                 : "distributed graph"),
               "pass the communicator that the topology's constructor returned");
  return nullptr;
}

// Null unless it is known, and is what the routine needs.
inline const Communicator* of_kind(MPI_Comm handle, bool across) {
  const Communicator* communicator = known(handle);
  if (!communicator || communicator->local.size == 0) return nullptr;
  if ((communicator->remote.size > 0) == across) return communicator;
  bad_argument(fmt::format("{}, which is {}an intercommunicator", communicator->name.data(),
                           across ? "not " : ""),
               across ? "" : "merge its groups with MPI_Intercomm_merge first");
  return nullptr;
}

inline void check_ranks(const char* name, const int* ranks, std::int64_t count, int size) {
  if (count > 0 && !ranks) return bad_argument(fmt::format("a null pointer for {}", name));
  for (std::int64_t at = 0; at < count; ++at) {
    if (ranks[at] == MPI_PROC_NULL || (ranks[at] >= 0 && ranks[at] < size)) continue;
    return bad_argument(
        fmt::format("{}[{}] = {}, but there are ranks 0 to {}", name, at, ranks[at], size - 1));
  }
}

inline void check_grid(MPI_Comm handle, int dimensions, const int* lengths) {
  const Communicator* communicator = of_kind(handle, false);
  double processes = 1;
  for (int at = 0; at < dimensions; ++at) {
    if (lengths[at] == 0)
      bad_argument(fmt::format("dims[{}] = 0", at), "have MPI_Dims_create fill it in");
    processes *= lengths[at];
  }
  if (communicator && processes > communicator->local.size) {
    bad_argument(fmt::format("dims for {} processes, but {} has {}", processes,
                             communicator->name.data(), communicator->local.size),
                 "start as many ranks as the grid has, or have MPI_Dims_create choose it");
  }
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const Checking<calls::Cart_create>& call) {
    check_grid(call.comm_old, call.ndims, call.dims);
  }
  static void on(const Checking<calls::Cart_map>& call) {
    check_grid(call.comm, call.ndims, call.dims);
  }

  static void on(const Checking<calls::Dims_create>& call) {
    std::int64_t fixed = 1;
    for (int at = 0; at < call.ndims && fixed <= call.nnodes; ++at)
      fixed *= std::max(call.dims[at], 1);
    if (call.nnodes % fixed == 0) return;
    bad_argument(fmt::format("nnodes = {}, which the entries of dims that are not 0 do not divide",
                             call.nnodes),
                 "set each entry that MPI should choose to 0 first");
  }

  template <one_of<calls::Cart_sub, calls::Cart_get, calls::Cartdim_get, calls::Cart_coords> Call>
  static void on(const Checking<Call>& call) {
    with_topology(call.comm, MPI_CART);
  }

  template <one_of<calls::Graphdims_get, calls::Graph_get, calls::Graph_neighbors,
                   calls::Graph_neighbors_count>
                Call>
  static void on(const Checking<Call>& call) {
    with_topology(call.comm, MPI_GRAPH);
  }

  template <one_of<calls::Dist_graph_neighbors, calls::Dist_graph_neighbors_count> Call>
  static void on(const Checking<Call>& call) {
    with_topology(call.comm, MPI_DIST_GRAPH);
  }

  // A grid has two neighbours in each dimension.
  static void on(const Checking<calls::Cart_shift>& call) {
    const Communicator* grid = with_topology(call.comm, MPI_CART);
    if (!grid || (call.direction >= 0 && call.direction < grid->sources / 2)) return;
    bad_argument(fmt::format("direction = {}, but the grid has {} dimensions", call.direction,
                             grid->sources / 2),
                 "directions count from 0, in Fortran too");
  }

  static void on(const Checking<calls::Cart_rank>& call) {
    const Communicator* grid = with_topology(call.comm, MPI_CART);
    constexpr int most = 16;
    if (!grid || !call.coords || grid->sources > 2 * most) return;
    std::array<int, most> lengths{}, periodic{}, own{};
    mpi::direct.Cart_get(call.comm, grid->sources / 2, lengths.data(), periodic.data(), own.data());
    for (int at = 0; at < grid->sources / 2; ++at) {
      if (periodic[at] || (call.coords[at] >= 0 && call.coords[at] < lengths[at])) continue;
      bad_argument(
          fmt::format("coords[{}] = {}, but that dimension has length {} and is not periodic", at,
                      call.coords[at], lengths[at]),
          "MPI_Cart_shift gives MPI_PROC_NULL past the edge");
    }
  }

  static void on(const Checking<calls::Graph_create>& call) {
    const Communicator* parent = of_kind(call.comm_old, false);
    if (!parent || call.nnodes == 0 || !call.index) return;
    if (call.nnodes > parent->local.size) {
      return bad_argument(fmt::format("nnodes = {}, but {} has {} ranks", call.nnodes,
                                      parent->name.data(), parent->local.size));
    }
    for (int at = 0; at < call.nnodes; ++at) {
      if (call.index[at] >= (at == 0 ? 0 : call.index[at - 1])) continue;
      return bad_argument(
          fmt::format("index[{}] = {}, which is less than the one before", at, call.index[at]),
          "each entry is the sum of the degrees up to that node");
    }
    check_ranks("edges", call.edges, call.index[call.nnodes - 1], call.nnodes);
  }

  static void on(const Checking<calls::Dist_graph_create_adjacent>& call) {
    const Communicator* parent = of_kind(call.comm_old, false);
    if (!parent) return;
    check_ranks("sources", call.sources, call.indegree, parent->local.size);
    check_ranks("destinations", call.destinations, call.outdegree, parent->local.size);
  }

  static void on(const Checking<calls::Dist_graph_create>& call) {
    const Communicator* parent = of_kind(call.comm_old, false);
    if (!parent) return;
    std::int64_t edges = 0;
    for (int at = 0; at < call.n; ++at) edges += call.degrees[at];
    check_ranks("sources", call.sources, call.n, parent->local.size);
    check_ranks("destinations", call.destinations, edges, parent->local.size);
  }

  template <one_of<calls::Comm_remote_size, calls::Comm_remote_group> Call>
  static void on(const Checking<Call>& call) {
    of_kind(call.comm, true);
  }
  static void on(const Checking<calls::Intercomm_merge>& call) { of_kind(call.intercomm, true); }
  static void on(const Checking<calls::Intercomm_create>& call) { of_kind(call.local_comm, false); }

  // Windows and files.
  static void on(const event::Entering<mpi::Derivation>& entering) {
    const mpi::Derivation& call = entering.arguments;
    if (call.window_variable || call.file_variable) of_kind(call.communicator, false);
  }

  static void on(const event::Entering<mpi::Collective>& entering) {
    const Action action = entering.by.routine().action;
    if (action < Action::scan || action == Action::reduce_scatter) return;
    const MPI_Comm handle = entering.arguments.communicator;
    const Communicator* communicator = of_kind(handle, false);
    if (!communicator || action == Action::scan ||
        communicator->sources + communicator->destinations > 0)
      return;
    if (topology_of(handle) == MPI_UNDEFINED) {
      bad_argument(fmt::format("comm = {}, which has no topology", communicator->name.data()),
                   "pass the communicator that the topology's constructor returned");
    }
  }
};

}  // namespace mpireq::checks::bad_topology
