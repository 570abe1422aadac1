// All records of a rank's state, and their sizes as released. docs/state-format.md describes it.
//
// The file is a row of segments, each a row of chunks, each an array of one of the state:: structs
// in schema/. A pointer is an address in the rank; a reader finds it through the segments' own
// addresses. The rank extends some structs with fields of its own, which a chunk's stride skips.
#pragma once

#include "report/format/schema/rank.hpp"

namespace mpireq::state {

// The released sizes hold for a chunk that gives none. They end with the last member.
struct RecordSizes {
  Type type;
  std::uint16_t layout_1, layout_2, today;
};

template <class Record, std::size_t end_of_last, std::uint16_t layout_1, std::uint16_t layout_2>
constexpr RecordSizes released() {
  static_assert(end_of_last == layout_2, "add members only at the end, so that old states open");
  return {Record::type, layout_1, layout_2, sizeof(Record)};
}

// Never change a row: `last` is the member that ended the record in layout 2.
#define MPIREQ_RELEASED(Record, last, layout_1, layout_2) \
  released<Record, offsetof(Record, last) + sizeof(Record::last), layout_1, layout_2>()
inline constexpr std::array record_sizes{
    MPIREQ_RELEASED(Header, timeline, 2536, 2536),
    MPIREQ_RELEASED(Note, text, 240, 240),
    MPIREQ_RELEASED(Module, path, 1296, 1296),
    MPIREQ_RELEASED(Site, nested, 64, 64),
    MPIREQ_RELEASED(Frame, offset, 16, 16),
    MPIREQ_RELEASED(SiteStats, profile.sizes, 552, 552),
    MPIREQ_RELEASED(Request, polls, 56, 56),
    MPIREQ_RELEASED(SharedHandleList, applied, 32, 32),
    MPIREQ_RELEASED(Thread, polling_ns, 64, 64),
    MPIREQ_RELEASED(Call, inner, 40, 40),
    MPIREQ_RELEASED(Awaited, request, 8, 8),
    MPIREQ_RELEASED(Communicator, name, 192, 192),
    MPIREQ_RELEASED(RankRun, count, 12, 12),
    MPIREQ_RELEASED(Datatype, name, 144, 144),
    MPIREQ_RELEASED(Peer, receives, 40, 40),
    MPIREQ_RELEASED(Finding, mpi_error, 568, 728),
    MPIREQ_RELEASED(MessageLog, cut_short, 9, 9),
    MPIREQ_RELEASED(Stretch, bytes, 40, 40),
    MPIREQ_RELEASED(Signature, count, 12, 12),
    MPIREQ_RELEASED(Channel, ordered, 24, 24),
    MPIREQ_RELEASED(Batch, most_bytes, 56, 64),
    MPIREQ_RELEASED(ThreadStack, checksum, 2128, 2128),
    MPIREQ_RELEASED(Buffer, checksum, 168, 168),
    MPIREQ_RELEASED(CollectiveRun, length, 336, 336),
    MPIREQ_RELEASED(CollectiveTotals, sums, 72, 72),
    MPIREQ_RELEASED(Window, checksum, 48, 48),
    MPIREQ_RELEASED(Reach, checksum, 72, 72),
    MPIREQ_RELEASED(EventLog, is_timed, 176, 176),
    MPIREQ_RELEASED(EventBytes, bytes, 4096, 4096),
    MPIREQ_RELEASED(Sample, thread, 24, 24),
    MPIREQ_RELEASED(Region, mpi_ticks, 152, 152),
};
#undef MPIREQ_RELEASED

// For Chunk::record_size. T may extend a record, or be no record at all.
template <class T>
consteval std::uint16_t record_size() {
  if constexpr (requires { T::type; }) {
    return std::ranges::find(record_sizes, T::type, &RecordSizes::type)->today;
  }
  return 0;
}

}  // namespace mpireq::state
