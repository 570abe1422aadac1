// bad-argument, for the arrays of a collective's v and w forms, whose length is the communicator's.
#pragma once

#include <algorithm>
#include <vector>

#include "interpose/checks/bad_buffer.hpp"
#include "interpose/checks/bad_value.hpp"
#include "interpose/checks/stale_handle.hpp"

namespace mpireq::checks::bad_blocks {

using mpi::bad_argument;
using mpi::Side;

// `name` is "send" or "recv".
struct Blocks {
  const Side& side;
  const char* name;
  int count;

  std::int64_t length(int block) const { return side.counts[block]; }
  bool has_displacements() const { return side.displacements.width != 0; }
  std::int64_t start(int block) const {
    return has_displacements() ? side.displacements[block] : 0;
  }
  MPI_Datatype type(int block) const { return side.types ? side.types[block] : side.type; }

  // Whether the buffer's first element is used.
  bool uses_start() const {
    for (int block = 0; block < count; ++block) {
      if (length(block) > 0 && start(block) == 0 && !mpi::predefined_name(type(block)).empty())
        return true;
    }
    return false;
  }
};

inline void check_type(const Blocks& blocks, int block) {
  const std::uint64_t handle = handle_bits(blocks.type(block));
  const auto name = [&] {
    return blocks.side.types            ? fmt::format("{}types[{}]", blocks.name, block)
           : blocks.has_displacements() ? fmt::format("{}type", blocks.name)
                                        : "datatype";
  };
  bad_value::check_not_null(mpi::Role::datatype, handle, name);
  bad_value::check_committed(handle, name);
  if (!current_call.misuse) stale_handle::check(mpi::Role::datatype, handle, name);
}

inline void check_arrays(const Blocks& blocks) {
  const Side& side = blocks.side;
  if (!side.counts.data)
    return bad_argument(fmt::format("a null pointer for {}counts", blocks.name));
  if (blocks.has_displacements() && !side.displacements.data) {
    return bad_argument(fmt::format("a null pointer for the displacements of {}buf", blocks.name));
  }
  std::optional<MPI_Datatype> checked;
  for (int block = 0; block < blocks.count && !current_call.misuse; ++block) {
    if (blocks.length(block) < 0) {
      bad_argument(fmt::format("{}counts[{}] = {}, which is negative", blocks.name, block,
                               blocks.length(block)),
                   "look for an overflow, or an element that was not set");
    } else if (blocks.length(block) > 0 && checked != blocks.type(block)) {
      checked = blocks.type(block);
      check_type(blocks, block);
    }
  }
}

// Displacements count whole elements, so blocks that overlap do so whatever the datatype.
inline void check_overlap(const Blocks& blocks) {
  const auto overlap = [&](int earlier, int later) {
    return blocks.start(later) < blocks.start(earlier) + blocks.length(earlier);
  };
  bool rising = true;
  for (int block = 0, last = -1; block < blocks.count && rising; ++block) {
    if (blocks.length(block) == 0) continue;
    rising = last < 0 || !overlap(last, block);
    last = block;
  }
  const state::Datatype* type = rising ? nullptr : mpi::datatype_of(blocks.side.type);
  if (!type || type->size == 0) return;
  std::vector<int> order;
  for (int block = 0; block < blocks.count; ++block) {
    if (blocks.length(block) > 0) order.push_back(block);
  }
  std::ranges::stable_sort(order, {}, [&](int block) { return blocks.start(block); });
  const auto pair = std::ranges::adjacent_find(order, overlap);
  if (pair == order.end()) return;
  bad_argument(fmt::format("receive blocks that overlap: that of rank {} has {} elements from {}, "
                           "and that of rank {} starts at {}",
                           pair[0], blocks.length(pair[0]), blocks.start(pair[0]), pair[1],
                           blocks.start(pair[1])),
               "make each displacement the sum of the counts before it");
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Entering<mpi::Collective>& entering) {
    const Routine& routine = entering.by.routine();
    const mpi::Collective& call = entering.arguments;
    const Communicator* communicator = entering.by.cached[0].communicator;
    if (!routine.is(trait::has_arrays) || !communicator || !mpi::may_check()) return;
    const bool neighbours = routine.action >= Action::neighbor_allgather;
    const int peers = routine.action == Action::reduce_scatter ? communicator->local.size
                                                               : communicator->peers().size;
    const Blocks send{call.send, "send", neighbours ? communicator->destinations : peers};
    const Blocks receive{call.receive, "recv", neighbours ? communicator->sources : peers};
    const auto applies = [&](const Blocks& blocks) {
      return blocks.side.counts.width != 0 && blocks.count > 0 && !current_call.misuse &&
             call.is_significant(blocks.side, communicator->rank, communicator->remote.size > 0);
    };
    for (const Blocks& blocks : {send, receive}) {
      if (applies(blocks)) check_arrays(blocks);
      // The block of a neighbour that is MPI_PROC_NULL is not touched.
      if (applies(blocks) && !neighbours && blocks.has_displacements() && !blocks.side.buffer &&
          blocks.uses_start()) {
        bad_argument(fmt::format("a null pointer for {}buf", blocks.name), "allocate the buffer");
      }
    }
    if (!applies(receive) || neighbours) return;
    if (receive.has_displacements() && !call.receive.types) check_overlap(receive);
    if (call.send.buffer != call.receive.buffer || !call.send.buffer || current_call.misuse) return;
    const bool sends_start =
        send.side.counts.width != 0
            ? applies(send) && send.uses_start()
            : call.is_significant(call.send, communicator->rank, communicator->remote.size > 0) &&
                  call.send.count > 0 && !mpi::predefined_name(call.send.type).empty();
    const bool receives_start =
        receive.has_displacements() ? receive.uses_start() : receive.length(communicator->rank) > 0;
    if (sends_start && receives_start) {
      bad_argument("the same buffer for sendbuf and recvbuf", bad_buffer::in_place_hint);
    }
  }
};

}  // namespace mpireq::checks::bad_blocks
