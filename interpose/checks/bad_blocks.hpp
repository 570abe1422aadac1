// bad-argument, for the arrays of a collective's v and w forms, whose length is the communicator's.
#pragma once

#include <algorithm>
#include <vector>

#include "interpose/checks/bad_buffer.hpp"
#include "interpose/checks/bad_operation.hpp"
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

struct Range {
  std::int64_t begin, end;
};

// The bytes of each block that has any.
inline void each_range(const Blocks& blocks, std::int64_t size, auto visit) {
  const auto base = static_cast<std::int64_t>(mpi::word(blocks.side.buffer));
  if (blocks.side.counts.width == 0) {
    if (blocks.side.count > 0) visit(Range{base, base + blocks.side.count * size});
    return;
  }
  for (int block = 0; block < blocks.count; ++block) {
    const std::int64_t begin = base + blocks.start(block) * size;
    if (blocks.length(block) > 0) visit(Range{begin, begin + blocks.length(block) * size});
  }
}

inline void check_aliasing(const Blocks& send, const Blocks& receive) {
  const state::Datatype* sent = mpi::datatype_of(send.side.type);
  const state::Datatype* received = mpi::datatype_of(receive.side.type);
  if (!sent || !received) return;
  const auto read_size = static_cast<std::int64_t>(sent->size);
  const auto written_size = static_cast<std::int64_t>(received->size);
  Range all_read{INT64_MAX, INT64_MIN};
  each_range(send, read_size, [&](Range read) {
    all_read = {std::min(all_read.begin, read.begin), std::max(all_read.end, read.end)};
  });
  const auto meet = [](Range one, Range other) {
    return one.begin < other.end && other.begin < one.end;
  };
  // A predefined datatype has no holes, unless it is a pair.
  const auto is_dense = [](MPI_Datatype type) {
    const std::string_view name = mpi::predefined_name(type);
    return !name.empty() && bad_operation::group_of(name) != bad_operation::pair;
  };
  int budget = 16;  // of receive blocks to compare with every send block
  each_range(receive, written_size, [&](Range written) {
    if (!meet(all_read, written) || --budget < 0 || !is_dense(send.side.type) ||
        !is_dense(receive.side.type))
      return;
    each_range(send, read_size, [&](Range read) {
      if (meet(read, written))
        bad_argument("buffers that overlap for sendbuf and recvbuf", bad_buffer::in_place_hint);
    });
  });
}

inline void check_reduce_scatter(const mpi::Collective& call, const Blocks& receive, int rank) {
  if (receive.length(rank) == 0 ||
      (call.send.buffer && call.receive.buffer && call.send.buffer != call.receive.buffer))
    return;
  if (mpi::predefined_name(call.receive.type).empty()) return;
  if (!call.send.buffer || !call.receive.buffer) {
    return bad_argument(fmt::format("a null pointer for {}buf", call.send.buffer ? "recv" : "send"),
                        "allocate the buffer");
  }
  bad_argument("the same buffer for sendbuf and recvbuf", bad_buffer::in_place_hint);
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
    if (!receive.has_displacements())
      return check_reduce_scatter(call, receive, communicator->rank);
    if (call.receive.types) return;
    check_overlap(receive);
    const bool sends =
        call.is_significant(call.send, communicator->rank, communicator->remote.size > 0);
    if (sends && !current_call.misuse) check_aliasing(send, receive);
  }
};

}  // namespace mpireq::checks::bad_blocks
