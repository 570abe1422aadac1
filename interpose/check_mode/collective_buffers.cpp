#include "interpose/check_mode/collective_buffers.hpp"

#include <algorithm>
#include <functional>

#include "interpose/check_mode/layout.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::check_mode {
namespace {

using mpi::Pattern;
using mpi::Side;

struct Neighbours {
  std::vector<int> sources, destinations;  // any of them may be MPI_PROC_NULL
};

Neighbours neighbours_in(MPI_Comm handle, const track::Communicator& communicator) {
  Neighbours all{std::vector<int>(communicator.sources),
                 std::vector<int>(communicator.destinations)};
  int topology = MPI_UNDEFINED;
  library.Topo_test(handle, &topology);
  if (topology == MPI_CART) {
    for (int at = 0; at < communicator.sources; at += 2) {
      library.Cart_shift(handle, at / 2, 1, &all.sources[at], &all.sources[at + 1]);
    }
    all.destinations = all.sources;
  }
  if (topology == MPI_DIST_GRAPH && communicator.sources + communicator.destinations > 0) {
    std::vector<int> room(2 * std::size_t{1} + communicator.sources + communicator.destinations);
    std::vector<int> weights(room.size());
    int* destinations = &room[communicator.sources];
    library.Dist_graph_neighbors(handle, communicator.sources, room.data(), weights.data(),
                                 communicator.destinations, destinations, weights.data());
    std::copy_n(room.data(), communicator.sources, all.sources.begin());
    std::copy_n(destinations, communicator.destinations, all.destinations.begin());
  }
  return all;
}

// There the arrays are mpi4py's own copies, which it may drop early. The program cannot help that.
bool is_in_python(const state::Site& site) {
  return site.depth > 0 && site.frames->module && site.frames->module->function[0] != '\0';
}

class Parts {
 public:
  explicit Parts(Request& request) : request_(request) {}

  void whole(const Side& side, Access access, std::int64_t count) {
    add_elements(add(access), side.buffer, side.type, count);
  }
  void whole(const Side& side, Access access) { whole(side, access, side.count); }

  // Of `count` blocks, one for each peer, those for which counts(block) is true.
  template <class Counts>
  void blocks(const Side& side, Access access, int count, Counts counts) {
    const bool varies = side.counts.width != 0;
    if (varies ? !side.counts.data || !side.displacements.data : side.count <= 0) return;
    Footprint& bytes = add(access);
    for (int block = 0; block < count; ++block) {
      const std::int64_t length = varies ? side.counts[block] : side.count;
      if (length <= 0 || !counts(block)) continue;
      if (side.types) {
        const auto address =
            reinterpret_cast<std::uintptr_t>(side.buffer) + side.displacements[block];
        add_elements(bytes, reinterpret_cast<const void*>(address), side.types[block], length);
      } else {
        add_elements(bytes, side.buffer, side.type, length,
                     varies ? side.displacements[block] : block * length);
      }
    }
    array(side.counts, count, "array of counts");
    array(side.displacements, count, "array of displacements");
  }

  void array(const mpi::Integers& values, int count, const char* what) {
#ifdef OPEN_MPI
    // Where Fortran's integers are wider, the bindings pass copies, which MPI frees unseen.
    if (!std::is_same_v<MPI_Fint, int>) return;
#endif
    if (!values.data || is_in_python(*request_.site)) return;
    request_.buffers.add(request_, Access::reads, what)
        .add(reinterpret_cast<std::intptr_t>(values.data),
             count * static_cast<std::int64_t>(values.width));
  }

 private:
  Footprint& add(Access access) { return request_.buffers.add(request_, access); }

  Request& request_;
};

void add_reduce_scatter(Parts& parts, const mpi::Collective& call, int rank, int size) {
  const mpi::Integers& counts = call.receive.counts;
  if (counts.width != 0 && !counts.data) return;
  const auto count_of = [&](int block) { return counts.data ? counts[block] : call.receive.count; };
  std::int64_t total = 0;
  for (int block = 0; block < size; ++block) total += count_of(block);
  const bool in_place = call.send.buffer == MPI_IN_PLACE;
  if (!in_place) parts.whole(call.send, Access::reads, total);
  parts.whole(call.receive, Access::writes, in_place ? total : count_of(rank));
  parts.array(counts, size, "array of counts");
}

void add_neighbourhood(Parts& parts, const mpi::Collective& call, const Neighbours& neighbours) {
  const auto add = [&](const Side& side, Access access, const std::vector<int>& peers) {
    parts.blocks(side, access, static_cast<int>(peers.size()),
                 [&](int block) { return peers[block] != MPI_PROC_NULL; });
  };
  add(call.receive, Access::writes, neighbours.sources);
  if (call.pattern == Pattern::neighbor_alltoall) {
    add(call.send, Access::reads, neighbours.destinations);
  } else if (std::ranges::any_of(neighbours.destinations,
                                 [](int peer) { return peer != MPI_PROC_NULL; })) {
    parts.whole(call.send, Access::reads);
  }
}

}  // namespace

void add_buffers(Request& request, const mpi::Collective& collective) {
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(collective.communicator));
  if (!communicator || collective.root == MPI_PROC_NULL) return;
  const auto& [pattern, send, receive, root, handle, variable] = collective;
  const int rank = communicator->rank;
  const int peers = communicator->peers().size;
  const bool across = communicator->remote.size > 0;
  const bool is_root = root == (across ? MPI_ROOT : rank);
  const bool takes_part = !across || !is_root;  // beyond being the root
  const bool in_place = (pattern == Pattern::scatter ? receive : send).buffer == MPI_IN_PLACE;
  const auto moves = [&](int block) { return !in_place || block != rank; };

  Parts parts(request);
  switch (pattern) {
    case Pattern::barrier:
      return;
    case Pattern::broadcast:
      return parts.whole(send, is_root ? Access::reads : Access::writes);
    case Pattern::scatter:
      if (is_root) parts.blocks(send, Access::reads, peers, moves);
      if (takes_part && !in_place) parts.whole(receive, Access::writes);
      return;
    case Pattern::gather:
    case Pattern::allgather:
      if (is_root || !root) parts.blocks(receive, Access::writes, peers, moves);
      if (in_place && !root) parts.blocks(receive, Access::reads, peers, std::not_fn(moves));
      break;
    case Pattern::alltoall:
      parts.blocks(receive, Access::writes, peers, moves);
      if (!in_place) parts.blocks(send, Access::reads, peers, moves);
      return;
    case Pattern::reduce:
    case Pattern::allreduce:
      if (is_root || !root) parts.whole(receive, Access::writes);
      break;
    case Pattern::exclusive_scan:
      if (rank > 0 || in_place) parts.whole(receive, rank > 0 ? Access::writes : Access::keeps);
      break;
    case Pattern::reduce_scatter:
      return add_reduce_scatter(parts, collective, rank, communicator->local.size);
    case Pattern::neighbor_allgather:
    case Pattern::neighbor_alltoall:
      return add_neighbourhood(parts, collective, neighbours_in(handle, *communicator));
  }
  if (takes_part && !in_place) parts.whole(send, Access::reads);
}

}  // namespace mpireq::check_mode
