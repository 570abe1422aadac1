// What each MPI routine does, as interpose/spec/routines.txt says. No logic tests a routine's name.
#pragma once

#include <mpireq/kinds.h>

#include <string_view>

#include "report/format/state_layout.hpp"

// The traits that a state does not store.
namespace mpireq::state::trait {
inline constexpr std::uint32_t essential = 1 << 8;        // the record is wrong if a call is missed
inline constexpr std::uint32_t lifecycle = 1 << 9;        // starts or ends MPI
inline constexpr std::uint32_t aborts = 1 << 10;          // ends the job
inline constexpr std::uint32_t takes_requests = 1 << 11;  // that exist already
inline constexpr std::uint32_t buffered = 1 << 12, synchronous = 1 << 13;  // modes of a send
inline constexpr std::uint32_t probes = 1 << 14;
inline constexpr std::uint32_t replaces = 1 << 15;      // receives into its send buffer
inline constexpr std::uint32_t flushes = 1 << 16;       // completes one-sided operations
inline constexpr std::uint32_t synchronizes = 1 << 17;  // cannot return before all members call it
inline constexpr std::uint32_t reduces = 1 << 18;       // may run the program's own operation
inline constexpr std::uint32_t has_arrays = 1 << 19;    // of counts
inline constexpr std::uint32_t connects = 1 << 20;      // waits for processes of another group
inline constexpr std::uint32_t local = 1 << 21;         // has no handler, and is not in the profile
inline constexpr std::uint32_t anytime = 1 << 22;    // may be called while MPI is not initialised
inline constexpr std::uint32_t starts = 1 << 23;     // MPI, which a process may do once
inline constexpr std::uint32_t unchecked = 1 << 24;  // in any thread, and with any arguments
inline constexpr std::uint32_t harmless = 1 << 25;   // only reads, so does no harm in any thread
inline constexpr std::uint32_t reads_clock = 1 << 26;
inline constexpr std::uint32_t takes_null = 1 << 27;  // for its first handle
inline constexpr std::uint32_t on_info = 1 << 28;     // so MPI_INFO_NULL will not do
inline constexpr std::uint32_t constructs = 1 << 29;  // a datatype, which is not yet committed
inline constexpr std::uint32_t lends = 1 << 30;       // a handle that the program need not free
inline constexpr std::uint32_t packs = 1U << 31;      // moves data within the process
}  // namespace mpireq::state::trait

namespace mpireq::format {

namespace trait = state::trait;

// clang-format off
enum class Action : std::uint8_t {
  none,
  // What it does to a request. Every request accepts the Wait and Test families, which have none.
  start, cancel, free, make_ready, ask_arrived, mark_complete, ask_complete,
  destroy,  // frees another handle
  match,    // a probe that takes the message
  // How it synchronizes a window.
  fence, post_epoch, start_epoch, complete_epoch, wait_epoch, lock, unlock, flush, flush_local,
  // How a collective moves data.
  barrier, broadcast, gather, scatter, allgather, alltoall, reduce, allreduce, scan, reduce_scatter,
  neighbor_allgather, neighbor_alltoall,
  // How the members of a new communicator, window or file can agree on its id without a message.
  copy,    // the parent's group, made by the parent's n-th collective
  part,    // the same, with a group of its own
  group,   // the n-th made from this group with this tag
  bridge,  // the n-th made between these two groups
};
// clang-format on

struct Routine {
  const char* name = "";
  std::uint8_t kind = 0;  // of the request that it creates, or 0
  std::uint32_t traits = 0;
  std::uint16_t number = 0;  // its place in the table
  Action action = Action::none;
  const char* base = name;  // MPI_Bcast for MPI_Bcast_c too

  // Whether it has any of these traits.
  constexpr bool is(std::uint32_t wanted) const { return (traits & wanted) != 0; }
  constexpr bool persistent() const {
    return kind == MPIREQ_KIND_PERSISTENT || kind == MPIREQ_KIND_PERSISTENT_COLLECTIVE ||
           kind == MPIREQ_KIND_PARTITIONED;
  }
};

inline constexpr Routine routines[] = {
#include "routine_table.inc"
};

// One with no traits if the table lacks it.
const Routine& routine_named(std::string_view name);

}  // namespace mpireq::format
