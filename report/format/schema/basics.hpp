// How a state is divided, and the types that all records are made of.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/format/fields.hpp"
#include "report/format/relaxed.hpp"

namespace mpireq::state {

inline constexpr std::uint64_t magic = 0x0a01'7165'7269'706d;  // "mpireq\1\n"
inline constexpr std::uint32_t version = 3;
inline constexpr std::size_t segment_alignment = 65536;
inline constexpr std::size_t chunk_alignment = 64;
inline constexpr std::size_t header_bytes = 4096;  // at the start of a file, they hold its header

using Count = Relaxed<std::uint64_t>;
// A figure that only its own thread uses while it runs. It is plain, so an addition is one
// instruction. A report that is written meanwhile, or a reset, may miss the call in flight.
using Figure = std::uint64_t;
template <std::size_t size>
using Text = std::array<char, size>;  // ends at the first NUL, or at its end

struct alignas(chunk_alignment) Segment {
  std::uint64_t magic;
  std::uint32_t version;
  std::uint32_t is_copy;  // since layout 2: written now and then, from the rank's live state
  std::uint64_t address;
  std::uint64_t size;
  Count used;  // a hint: chunks may go on past it
};

enum class Type : std::uint16_t {
  unfinished,  // claimed, and not yet filled in
  header,
  note,
  module,
  site,
  frame,
  stats,
  request,
  list,
  thread,
  call,
  awaited,
  communicator,
  rank_run,
  datatype,
  peer,
  finding,
  message_log,
  stretch,
  signature,
  channel,
  batch,
  thread_stack,
  buffer,
  collective_run,
  collective_totals,
  window,
  reach,
  event_log,
  event_bytes,
  sample,
  region,
};

struct Chunk {
  Relaxed<std::uint32_t> size;  // with this header; 0 ends the segment
  Relaxed<Type> type;
  std::uint16_t record_size;  // of the shared struct; 0 if it is as its layout was first released
  std::uint32_t count;
  std::uint32_t stride;
};

// From the start of a chunk. Since layout 3, each request fills one cache line.
constexpr std::size_t first_record(Type type, std::uint32_t layout = version) {
  return type == Type::request && layout >= 3 ? chunk_alignment : sizeof(Chunk);
}

}  // namespace mpireq::state

namespace mpireq::format {

// A position in one of the same report's arrays.
using Index = std::uint64_t;
using Counts = std::map<std::string, std::uint64_t>;

// Stand for MPI's constants, whose values differ between libraries.
inline constexpr std::int64_t any = -1;        // MPI_ANY_SOURCE, MPI_ANY_TAG
inline constexpr std::int64_t proc_null = -2;  // MPI_PROC_NULL
inline constexpr std::int64_t outside = -3;    // a process of another job, or an invalid rank

}  // namespace mpireq::format
