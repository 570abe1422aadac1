// Which bytes an operation reads and writes on this rank. Only significant arguments are looked at.
#include <fmt/format.h>

#include <functional>

#include "interpose/mpi/recorders.hpp"
#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
namespace {

using track::Access;
using track::Buffers;
using track::Footprint;

constexpr int most_partitions = 4096;

void add_part(Buffers& buffers, const Part& part, Access access, std::int64_t count,
              std::int64_t first = 0) {
  if (count > 0) add_elements(buffers.add(access), part.buffer, part.type, count, first);
}

void add_partitions(Buffers& buffers, const Part& part, Access access, int partitions) {
  MPI_Count total = 0;
  if (__builtin_mul_overflow(part.count, partitions, &total)) return;
  add_part(buffers, part, Access::keeps, total);
  if (partitions > most_partitions) {
    return track::note(fmt::format(
        "requests of over {} partitions were checked only for buffer-freed", most_partitions));
  }
  for (int number = 0; number < partitions; ++number) {
    add_part(buffers, part, access, part.count, number * part.count);
  }
}

struct Neighbours {
  std::vector<int> sources, destinations;  // any of them may be MPI_PROC_NULL
};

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

// There the arrays are mpi4py's own copies, which it may drop early. The program cannot help that.
bool is_in_python(const state::Site& site) {
  return site.depth > 0 && site.frames->module && site.frames->module->function[0] != '\0';
}

struct Parts {
  void whole(const Side& side, Access access) const { add_part(buffers, side, access, side.count); }

  // Of `count` blocks, one for each peer, those for which counts(block) is true.
  template <class Counts>
  void blocks(const Side& side, Access access, int count, Counts counts) {
    const bool varies = side.counts.width != 0;
    if (varies ? !side.counts.data || !side.displacements.data : side.count <= 0) return;
    Footprint& bytes = buffers.add(access);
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

  void array(const Integers& values, int count, const char* what) {
    if (bindings_copy_arrays) return;
    if (!values.data || is_in_python(*buffers.operation->site)) return;
    buffers.add(Access::reads, what)
        .add(reinterpret_cast<std::intptr_t>(values.data),
             count * static_cast<std::int64_t>(values.width));
  }

  Buffers& buffers;
};

void add_reduce_scatter(Parts& parts, const Collective& call, int rank, int size) {
  const Integers& counts = call.receive.counts;
  if (counts.width != 0 && !counts.data) return;
  const auto count_of = [&](int block) { return counts.data ? counts[block] : call.receive.count; };
  std::int64_t total = 0;
  for (int block = 0; block < size; ++block) total += count_of(block);
  const bool in_place = call.send.buffer == MPI_IN_PLACE;
  if (!in_place) add_part(parts.buffers, call.send, Access::reads, total);
  add_part(parts.buffers, call.receive, Access::writes, in_place ? total : count_of(rank));
  parts.array(counts, size, "array of counts");
}

void add_neighbourhood(Parts& parts, const Collective& call, const Neighbours& neighbours) {
  const auto add = [&](const Side& side, Access access, const std::vector<int>& peers) {
    parts.blocks(side, access, static_cast<int>(peers.size()),
                 [&](int block) { return peers[block] != MPI_PROC_NULL; });
  };
  add(call.receive, Access::writes, neighbours.sources);
  if (parts.buffers.operation->creator->action == Action::neighbor_alltoall) {
    add(call.send, Access::reads, neighbours.destinations);
  } else if (std::ranges::any_of(neighbours.destinations,
                                 [](int peer) { return peer != MPI_PROC_NULL; })) {
    parts.whole(call.send, Access::reads);
  }
}

}  // namespace

void add_buffers(Buffers& buffers, const Collective& collective) {
  const auto& [send, receive, root, handle, variable] = collective;
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(handle));
  if (!communicator || root == MPI_PROC_NULL) return;
  const Action action = buffers.operation->creator->action;
  const int rank = communicator->rank;
  const int peers = communicator->peers().size;
  const bool across = communicator->remote.size > 0;
  const bool sends = collective.is_significant(send, rank, across);
  const bool receives = collective.is_significant(receive, rank, across);
  const bool in_place = (action == Action::scatter ? receive : send).buffer == MPI_IN_PLACE;
  const auto moves = [&](int block) { return !in_place || block != rank; };

  Parts parts{buffers};
  switch (action) {
    case Action::barrier:
      return;
    case Action::broadcast:
      return parts.whole(send, collective.is_root(rank, across) ? Access::reads : Access::writes);
    case Action::scatter:
      if (sends) parts.blocks(send, Access::reads, peers, moves);
      if (receives) parts.whole(receive, Access::writes);
      return;
    case Action::gather:
    case Action::allgather:
      if (receives) parts.blocks(receive, Access::writes, peers, moves);
      if (in_place && !root) parts.blocks(receive, Access::reads, peers, std::not_fn(moves));
      break;
    case Action::alltoall:
      parts.blocks(receive, Access::writes, peers, moves);
      if (sends) parts.blocks(send, Access::reads, peers, moves);
      return;
    case Action::reduce_scatter:
      return add_reduce_scatter(parts, collective, rank, communicator->local.size);
    case Action::neighbor_allgather:
    case Action::neighbor_alltoall:
      return add_neighbourhood(parts, collective, neighbours_in(handle, *communicator));
    default:  // In place, the first rank of MPI_Exscan has only its input there.
      if (receives) parts.whole(receive, Access::writes);
      if (!receives && in_place && !root) parts.whole(receive, Access::keeps);
  }
  if (sends) parts.whole(send, Access::reads);
}

void add_buffers(Buffers& buffers, const Message& message) {
  const Routine& routine = *buffers.operation->creator;
  const auto& [send, receive] = std::tie(message.send, message.receive);
  const bool receives = routine.is(trait::receives) && receive.peer != MPI_PROC_NULL;
  const bool sends = routine.is(trait::sends) && send.peer != MPI_PROC_NULL;
  if (routine.is(trait::probes) || (message.message && *message.message == MPI_MESSAGE_NO_PROC))
    return;
  const auto add = [&](const Part& part, Access access) {
    if (message.partitions > 0) return add_partitions(buffers, part, access, message.partitions);
    add_part(buffers, part, access, part.count);
  };
  if (receives) add(receive, Access::writes);
  if (sends && !(receives && routine.is(trait::replaces))) add(send, Access::reads);
}

void add_buffers(Buffers& buffers, const Operation& operation) {
  const Routine& routine = *buffers.operation->creator;
  const auto& [send, receive] = std::tie(operation.send, operation.receive);
  if (operation.target == MPI_PROC_NULL) return;
  if (routine.is(trait::sends) && operation.is_significant(send)) {
    add_part(buffers, send, Access::reads, send.count);
  }
  if (routine.is(trait::receives)) add_part(buffers, receive, Access::writes, receive.count);
}

}  // namespace mpireq::mpi
