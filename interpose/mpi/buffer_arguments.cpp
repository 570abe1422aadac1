// Which bytes an operation reads and writes on this rank. Only significant arguments are looked at.
#include <fmt/format.h>

#include <functional>

#include "interpose/mpi/neighbours.hpp"
#include "interpose/mpi/recorders.hpp"
#include "interpose/mpi/type_contents.hpp"
#include "interpose/track/buffers/site_buffers.hpp"

namespace mpireq::mpi {
namespace {

using track::Access;
using track::Buffers;
using track::Footprint;

constexpr int most_partitions = 4096;

void add_part(Buffers& buffers, const Part& part, Access access, std::int64_t count,
              std::int64_t first = 0, const char* what = nullptr) {
  if (count > 0) add_elements(buffers.add(access, what), part.buffer, part.type, count, first);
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

// There the arrays are mpi4py's own copies, which it may drop early. The program cannot help that.
bool is_in_python(const state::Site& site) {
  return site.depth > 0 && site.frames->module && site.frames->module->function[0] != '\0';
}

bool has_blocks(const Side& side) {
  return side.counts.width != 0 ? side.counts.data && side.displacements.data : side.count > 0;
}

const void* typed_block(const Side& side, int block) {
  return reinterpret_cast<const void*>(word(side.buffer) + side.displacements[block]);
}

void check_elements(const track::Call& call, bool written, const void* buffer, MPI_Datatype type,
                    std::int64_t count, std::int64_t first = 0) {
  if (count <= 0 || !buffer) return;
  track::SiteBuffer& known = track::site_buffer(call, written);
  if (unlikely(!known.knows(handle_bits(type)))) {
    const std::uint32_t generation = track::object_generation;
    known.use_datatype(handle_bits(type), generation, outline_of(type));
  }
  known.check(call, word(buffer) + word(first) * known.outline().extent, count, written);
}

// The parts of a collective go to one of these two. This one collects their exact bytes.
struct Parts {
  void part(const Side& side, Access access, std::int64_t count) const {
    add_part(buffers, side, access, count);
  }

  // Of `count` blocks, one for each peer, those for which counts(block) is true.
  template <class Counts>
  void blocks(const Side& side, Access access, int count, Counts counts) {
    const bool varies = side.counts.width != 0;
    if (!has_blocks(side)) return;
    Footprint& bytes = buffers.add(access);
    for (int block = 0; block < count; ++block) {
      const std::int64_t length = varies ? side.counts[block] : side.count;
      if (length <= 0 || !counts(block)) continue;
      if (side.types) {
        add_elements(bytes, typed_block(side, block), side.types[block], length);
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

// This one checks their bounds. Blocks that follow each other count as one.
struct Bounds {
  void part(const Part& side, Access access, std::int64_t count, std::int64_t first = 0) const {
    check_elements(call, access != Access::reads, side.buffer, side.type, count, first);
  }

  template <class Counts>
  void blocks(const Side& side, Access access, int count, Counts counts) const {
    if (!has_blocks(side)) return;
    if (side.counts.width == 0) {
      while (count > 0 && !counts(count - 1)) --count;
      return part(side, access, word(side.count) * count);
    }
    std::int64_t first = 0;
    std::int64_t length = 0;
    for (int block = 0; block < count; ++block) {
      if (side.counts[block] <= 0 || !counts(block)) continue;
      if (side.types) {
        if (!side.buffer) return;
        part({.buffer = typed_block(side, block), .type = side.types[block]}, access,
             side.counts[block]);
        continue;
      }
      if (side.displacements[block] != first + length) {
        part(side, access, std::exchange(length, 0), first);
        first = side.displacements[block];
      }
      length += side.counts[block];
    }
    part(side, access, length, first);
  }

  void array(const Integers& /*values*/, int /*count*/, const char* /*what*/) const {}

  const track::Call& call;
};

void add_reduce_scatter(auto& parts, const Collective& call, int rank, int size) {
  const Integers& counts = call.receive.counts;
  if (counts.width != 0 && !counts.data) return;
  const auto count_of = [&](int block) { return counts.data ? counts[block] : call.receive.count; };
  std::int64_t total = 0;
  for (int block = 0; block < size; ++block) total += count_of(block);
  const bool in_place = call.send.buffer == MPI_IN_PLACE;
  if (!in_place) parts.part(call.send, Access::reads, total);
  parts.part(call.receive, Access::writes, in_place ? total : count_of(rank));
  parts.array(counts, size, "array of counts");
}

void add_neighbourhood(auto& parts, Action action, const Collective& call,
                       const Neighbours& neighbours) {
  const auto add = [&](const Side& side, Access access, const std::vector<int>& peers) {
    parts.blocks(side, access, static_cast<int>(peers.size()),
                 [&](int block) { return peers[block] != MPI_PROC_NULL; });
  };
  add(call.receive, Access::writes, neighbours.sources);
  if (action == Action::neighbor_alltoall) {
    add(call.send, Access::reads, neighbours.destinations);
  } else if (std::ranges::any_of(neighbours.destinations,
                                 [](int peer) { return peer != MPI_PROC_NULL; })) {
    parts.part(call.send, Access::reads, call.send.count);
  }
}

void add_collective(auto parts, Action action, const Collective& collective) {
  const auto& [send, receive, root, op, handle, variable] = collective;
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(handle));
  if (!communicator || root == MPI_PROC_NULL) return;
  const int rank = communicator->rank;
  const int peers = communicator->peers().size;
  const bool across = communicator->remote.size > 0;
  const bool sends = collective.is_significant(send, rank, across);
  const bool receives = collective.is_significant(receive, rank, across);
  const bool in_place = (action == Action::scatter ? receive : send).buffer == MPI_IN_PLACE;
  const auto moves = [&](int block) { return !in_place || block != rank; };
  const auto whole = [&](const Side& side, Access access) { parts.part(side, access, side.count); };

  switch (action) {
    case Action::barrier:
      return;
    case Action::broadcast:
      return whole(send, collective.is_root(rank, across) ? Access::reads : Access::writes);
    case Action::scatter:
      if (sends) parts.blocks(send, Access::reads, peers, moves);
      if (receives) whole(receive, Access::writes);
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
      return add_neighbourhood(parts, action, collective, neighbours_in(handle, *communicator));
    default:  // In place, the first rank of MPI_Exscan has only its input there.
      if (receives) whole(receive, Access::writes);
      if (!receives && in_place && !root) whole(receive, Access::keeps);
  }
  if (sends) whole(send, Access::reads);
}

// These two call visit(part, access).
void each_part(const Routine& routine, const Message& message, auto visit) {
  const auto& [send, receive] = std::tie(message.send, message.receive);
  const bool receives = routine.is(trait::receives) && receive.peer != MPI_PROC_NULL;
  const bool sends = routine.is(trait::sends) && send.peer != MPI_PROC_NULL;
  if (routine.is(trait::probes) || (message.message && *message.message == MPI_MESSAGE_NO_PROC))
    return;
  if (receives) visit(receive, Access::writes);
  if (sends && !(receives && routine.is(trait::replaces))) visit(send, Access::reads);
}

void each_part(const Routine& routine, const Operation& operation, auto visit) {
  if (operation.target == MPI_PROC_NULL) return;
  if (routine.is(trait::sends) && operation.is_significant(operation.send)) {
    visit(operation.send, Access::reads);
  }
  if (routine.is(trait::receives)) visit(operation.receive, Access::writes);
}

}  // namespace

[[gnu::noinline]] void add_buffers(Buffers& buffers, const Collective& collective) {
  add_collective(Parts{buffers}, buffers.operation->creator->action, collective);
}

void add_buffers(Buffers& buffers, const Message& message) {
  each_part(*buffers.operation->creator, message, [&](const Part& part, Access access) {
    if (message.partitions > 0) return add_partitions(buffers, part, access, message.partitions);
    add_part(buffers, part, access, part.count);
  });
}

void add_buffers(Buffers& buffers, const Operation& operation) {
  const Routine& routine = *buffers.operation->creator;
  each_part(routine, operation, [&](const Part& part, Access access) {
    const bool is_result = access == Access::writes && routine.is(trait::sends);
    const char* what = is_result ? "result buffer" : "origin buffer";
    add_part(buffers, part, access, part.count, 0, operation.window ? what : nullptr);
  });
}

[[gnu::noinline]] void check_bounds(const track::Call& call, const Routine& routine,
                                    const Collective& collective) {
  add_collective(Bounds{call}, routine.action, collective);
}

void check_bounds(const track::Call& call, const Routine& routine, const Message& message) {
  each_part(routine, message, [&](const Part& part, Access access) {
    Bounds{call}.part(part, access, word(part.count) * std::max(message.partitions, 1));
  });
}

void check_bounds(const track::Call& call, const Routine& routine, const Operation& operation) {
  each_part(routine, operation,
            [&](const Part& part, Access access) { Bounds{call}.part(part, access, part.count); });
}

}  // namespace mpireq::mpi
