// The layout of a rank's state file. docs/state-format.md describes it.
//
// The file is a row of segments, each a row of chunks, each an array of one of these structs. A
// pointer is an address in the rank; a reader finds it through the segments' own addresses. The
// rank extends some structs with fields of its own, which the stride of a chunk skips.
//
// Released files must stay readable: add fields at the end of a struct only with a new `version`.
#pragma once

#include <array>
#include <cstdint>

#include "report/format/checks.hpp"
#include "report/format/relaxed.hpp"

namespace mpireq::state {

inline constexpr std::uint64_t magic = 0x0a01'7165'7269'706d;  // "mpireq\1\n"
// Layout 2 only gave a meaning to bytes that were zero, and added records that extend others.
inline constexpr std::uint32_t version = 2;
inline constexpr std::size_t segment_alignment = 65536;
inline constexpr std::size_t chunk_alignment = 64;
inline constexpr std::size_t header_bytes = 4096;  // at the start of a file, they hold its header

using Count = Relaxed<std::uint64_t>;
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
  message_log,  // These five are in state_messages.hpp.
  stretch,
  signature,
  channel,
  batch,
};

struct Chunk {
  Relaxed<std::uint32_t> size;  // with this header; 0 ends the segment
  Relaxed<Type> type;
  std::uint32_t count;
  std::uint32_t stride;
};

enum class End : std::uint8_t { running, finalized, abort_called, mpi_error, exit_called };

// Which calls passed the tool by. Bits.
namespace unseen {
inline constexpr std::uint8_t completions = 1;  // or anything else: live requests are no leaks
inline constexpr std::uint8_t other_calls = 2;  // that end no request
}  // namespace unseen

struct Header {
  static constexpr Type type = Type::header;
  Text<32> tool_version;
  Text<72> run, job, host;
  Text<128> mpi;
  Text<1024> program;
  std::int32_t rank, size, pid;
  std::uint8_t thread_level;  // 0 to 3: single, funneled, serialized, multiple
  std::uint8_t check_mode;
  Relaxed<End> end;
  Relaxed<std::uint8_t> incomplete;  // from `unseen`
  Relaxed<std::uint8_t> finalizing;  // MPI_Finalize has run the last of the program's callbacks
  Relaxed<std::uint8_t> end_forced;  // a signal or another rank may have brought `end` about
  Relaxed<std::int64_t> end_code;
  std::uint64_t start_unix_ns, stall_ns;
  Count elapsed_ns, profiled_ns, program_threads, peak_live;
  Count state_bytes;  // of all segments: a file that has fewer was cut, or could not grow
  Relaxed<double> ns_per_tick;
  Count timeline_interval_ns, timeline_length;
  std::array<Count, 128> timeline;
};

struct Note {
  static constexpr Type type = Type::note;
  Text<240> text;
};

// An ELF file, or one Python function.
struct Module {
  static constexpr Type type = Type::module;
  std::uint64_t size, modified_unix_ns;
  Text<128> build_id;
  Text<128> function;  // Python only
  Text<1024> path;
};

struct Frame {
  static constexpr Type type = Type::frame;
  const Module* module;  // null for code that belongs to no file
  std::uint64_t offset;  // or the line, in Python
  bool operator==(const Frame&) const = default;
};

// What a routine is like. Bits.
namespace trait {
inline constexpr std::uint16_t sends = 1, receives = 2, collective = 4;
inline constexpr std::uint16_t tagged = 8;      // point-to-point
inline constexpr std::uint16_t blocks = 16;     // may wait for another process
inline constexpr std::uint16_t polls = 32;      // asks, and may find nothing
inline constexpr std::uint16_t completes = 64;  // the Wait and Test families
inline constexpr std::uint16_t any_of = 128;
}  // namespace trait

struct Site {
  static constexpr Type type = Type::site;
  Text<48> routine;
  const Frame* frames;
  std::uint16_t depth;
  std::uint16_t traits;
  std::uint8_t kind;  // MPIREQ_KIND_*, or 0 if the routine creates no request
  std::uint8_t truncated;
  std::uint8_t internal;                 // MPI called itself: tracked, but never counted or accused
  mutable Relaxed<std::uint8_t> nested;  // called from within another call, whose time includes it
};

inline constexpr std::int32_t absent = INT32_MIN;  // a peer or tag; `any` and `proc_null` apply too

struct Envelope {
  std::uint32_t communicator = 0;  // serial numbers; 0 if unknown
  std::uint32_t datatype = 0;
  std::int32_t peer = absent;
  std::int32_t tag = absent;  // a collective's sequence number
  std::uint64_t bytes = 0;
};

// A figure that only its own thread uses while it runs. It is plain, so an addition is one
// instruction. A report that is written meanwhile, or a reset, may miss the call in flight.
using Figure = std::uint64_t;

// The part of a site's figures that MPI_Pcontrol pauses and resets. Times are in ticks.
struct Profile {
  Figure calls, repeats, bytes, empty_polls;
  Figure timed_calls, ticks, min_ticks = UINT64_MAX, max_ticks;
  Figure wait_ticks, polls, samples, lifetime_ticks, overlap_ticks, waited_at_once;
  std::array<Figure, 42> sizes;  // by the bit width of the size
};

// What one thread did at one site, and with the requests that any thread created there.
struct SiteStats {
  static constexpr Type type = Type::stats;
  const Site* site;
  std::array<Envelope, 2> last;  // the second is the receive of a send-receive
  Figure created, started, completed, freed, peak_live;
  Figure guessed_in;  // the SharedHandleList::epoch in which one of its requests was last taken on
                      // a guess
  Profile profile;
};

enum class Status : std::uint8_t { vacant, inactive, active };

namespace flag {
inline constexpr std::uint16_t shared = 1;  // its handle value stands for others too
inline constexpr std::uint16_t complete = 2, cancelled = 4, ever_started = 8;
inline constexpr std::uint16_t overwritten = 16;  // a newer request went into its variable
inline constexpr std::uint16_t doubtful = 32;     // after an error, it may be active or not
}  // namespace flag

struct Request {
  static constexpr Type type = Type::request;
  Count handle;
  const SiteStats* stats;
  Envelope envelope;
  // The source and tag of a send-receive, or the partitions and how many are ready.
  std::array<Relaxed<std::int32_t>, 2> extra;
  Relaxed<Status> status;   // stored last, with release
  std::uint8_t size_class;  // of a persistent request: where in Profile::sizes each start counts
  Relaxed<std::uint16_t> flags;
  std::uint32_t polls;
};

// One thread's requests of one shared handle value.
struct SharedHandleList {
  static constexpr Type type = Type::list;
  std::uint64_t handle;
  Figure epoch;  // changes when the list runs empty; no two lists have the same
  // Completions by this thread of requests in other threads' lists, and requests of this list that
  // it ended in their place. Over all lists, the difference is complete but still listed.
  Figure deferred, applied;
};

struct Awaited {
  static constexpr Type type = Type::awaited;
  Relaxed<const Request*> request;  // anything but a request's address stands for none
};

// A call in progress or, when not busy, the latest at its depth.
struct Call {
  static constexpr Type type = Type::call;
  Relaxed<const SiteStats*> stats;
  Count busy;  // 0, or the wrapper's frame address
  Relaxed<const Awaited*> awaited;
  Count awaited_count;
  Relaxed<const Call*> inner;  // for calls made from inside this one

  static constexpr std::uint64_t maybe_left = 1;  // a bit of `busy`: the thread has called longjmp

  bool under_way() const {
    const std::uint64_t frame = busy;
    return frame != 0 && (frame & maybe_left) == 0;
  }
};

struct Thread {
  static constexpr Type type = Type::thread;
  Relaxed<std::int64_t> id;  // 0 while no thread has this record
  const Call* outermost;
  Count calls;     // entered
  Count progress;  // left, but for polls that found nothing
  // The watchdog's: those two as it last saw them, and for how long each had stood still.
  Count seen_calls, seen_progress, in_call_ns, polling_ns;
};

// The world ranks first, first + stride, ...
struct RankRun {
  static constexpr Type type = Type::rank_run;
  std::int32_t first, stride, count;
  bool operator==(const RankRun&) const = default;
};

struct Group {
  const RankRun* runs = nullptr;
  std::uint32_t run_count = 0;
  std::int32_t size = 0;
};

enum class Object : std::uint8_t { communicator, window, file };

struct Communicator {
  static constexpr Type type = Type::communicator;
  Relaxed<std::uint32_t> serial;  // 0 while the record is being filled
  Object object;
  std::uint64_t id;  // 0 if it cannot be matched across ranks
  const Site* site;
  Group local, remote;
  Count collectives;
  Text<128> name;
};

struct Datatype {
  static constexpr Type type = Type::datatype;
  std::uint32_t serial;
  std::uint64_t size;
  Text<128> name;
};

struct Peer {
  static constexpr Type type = Type::peer;
  std::int32_t rank;
  Relaxed<std::uint8_t> inexact;
  Figure messages, bytes, sends, receives;
};

struct Related {
  Text<16> role;
  const Site* site;
};

struct Finding {
  static constexpr Type type = Type::finding;
  format::Check check;
  Relaxed<format::Severity> severity;
  Count count;
  const Site* site;
  const Site* subject;  // whose operation `envelope` describes; may be null
  Envelope envelope;
  std::array<Related, 4> related;
  Text<256> message;
  Text<160> hint;
};

// Since layout 2, each finding is one of these.
struct FindingWithError : Finding {
  Text<160> mpi_error;  // how MPI then refused the call, if it did
};

inline constexpr std::uint64_t growth_threshold = 100'000;

}  // namespace mpireq::state
