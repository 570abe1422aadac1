// Call sites, their stacks and their profile.
#pragma once

#include "report/format/schema/communicators.hpp"

namespace mpireq::state {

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
  std::uint8_t internal;  // MPI called itself: tracked, but never counted or reported
  mutable Relaxed<std::uint8_t> nested;  // called from within another call, whose time includes it
  mutable Relaxed<std::uint32_t> log_number;  // from 1, once the event log has named it
};

// The part of a site's figures that MPI_Pcontrol pauses and resets. Times are in ticks.
struct Profile {
  Figure calls, repeats, bytes, empty_polls;
  Figure timed_calls, ticks, min_ticks = UINT64_MAX, max_ticks;
  Figure wait_ticks, polls, samples, lifetime_ticks, overlap_ticks, waited_at_once;
  std::array<Figure, 42> sizes;  // by the bit width of the size
  Figure work_ticks;             // outside MPI, since the thread's last call that can block
  const Site* follows;           // that call, by a majority vote that is weighted by time
  Figure outvoted_ticks;         // `work_ticks`, less the lead that it has
};

// What one thread did at one site, and with the requests that any thread created there.
struct SiteStats {
  static constexpr Type type = Type::stats;
  const Site* site;
  std::array<Envelope, 2> last;  // the second is the receive of a send-receive
  Figure created, started, completed, freed, peak_live;
  Figure guessed_in;  // the SharedHandleList::epoch in which one of its requests was last guessed
  Profile profile;    // stays last, so that it can grow
};

}  // namespace mpireq::state

namespace mpireq::format {

struct Module {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::string, path, path, required);
  MPIREQ_RECORDED(std::string, build_id, build_id);  // without one, size and time tell a rebuild
  MPIREQ_RECORDED(std::uint64_t, size, size) = 0;
  MPIREQ_RECORDED(std::uint64_t, modified_unix_ns, modified_unix_ns) = 0;
  MPIREQ_FIELD(std::vector<std::uint64_t>, path_bytes);  // if not all ASCII: JSON holds only UTF-8

  std::string exact_path() const {
    return path_bytes.empty() ? path : std::string(path_bytes.begin(), path_bytes.end());
  }
};

// Machine code has a module and an offset; a Python frame has a function, a file and a line.
struct Frame {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::optional<Index>, module, in_modules);
  MPIREQ_FIELD(std::uint64_t, offset) = 0;  // the return address, as an address in the ELF file
  MPIREQ_FIELD(std::string, function);
  MPIREQ_FIELD(std::string, file);
  MPIREQ_FIELD(std::uint64_t, line) = 0;
};

// What became of the requests that a site created. An operation is a request, or one start of it.
struct SiteRequests {
  MPIREQ_RECORD;
  // Exact, and counted while the profile is paused too.
  MPIREQ_RECORDED(std::uint64_t, created, created, required, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, started, started, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, completed, completed, required, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, freed, freed, sum) = 0;
  MPIREQ_FIELD(std::uint64_t, live, required, sum) = 0;
  MPIREQ_FIELD(std::uint64_t, peak_live, max) = 0;  // of a rank: the sum of its threads' peaks

  // The time of waits and tests, shared among the requests that they completed.
  MPIREQ_RECORDED(std::uint64_t, wait_ns, profile.wait_ticks, in_ticks, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, polls, profile.polls, sum) = 0;  // tests that completed nothing

  // Sums over a sample of the completed operations: the time from the creation or start until the
  // completion, and the part of that before the completing call.
  MPIREQ_RECORDED(std::uint64_t, samples, profile.samples, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, lifetime_ns, profile.lifetime_ticks, in_ticks, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, overlap_ns, profile.overlap_ticks, in_ticks, sum) = 0;
  // Those whose wait was the thread's next MPI call, under 10 us after the creation or start.
  MPIREQ_RECORDED(std::uint64_t, waited_at_once, profile.waited_at_once, sum) = 0;
};

// The calls of a site or a routine: by one thread, one rank or a whole job.
struct CallFigures {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, calls, profile.calls, required, sum) = 0;
  // Time is exact if this equals `calls`, else scaled from a sample.
  MPIREQ_RECORDED(std::uint64_t, timed_calls, profile.timed_calls, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, time_ns, profile.ticks, in_ticks, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, min_ns, profile.min_ticks, in_ticks) = 0;
  MPIREQ_RECORDED(std::uint64_t, max_ns, profile.max_ticks, in_ticks, max) = 0;
  MPIREQ_RECORDED(std::uint64_t, empty_polls, profile.empty_polls, sum) = 0;
  // Calls with the buffer, count, type, peer and tag of the one before.
  MPIREQ_RECORDED(std::uint64_t, repeats, profile.repeats, sum) = 0;
  // A persistent request's bytes count here, at its creating site, at each start.
  MPIREQ_RECORDED(std::uint64_t, bytes, profile.bytes, sum) = 0;
  // Outside MPI, between the last call that could block and these.
  MPIREQ_RECORDED(std::uint64_t, work_ns, profile.work_ticks, in_ticks, sum) = 0;
  // Operations by size. A key is a bucket's least size, "0", "1", "2", "4", ...
  MPIREQ_FIELD(Counts, sizes, sum);

  void add(const CallFigures& more) {
    // Without a timed call there is no least time.
    if (more.timed_calls > 0 && (timed_calls == 0 || more.min_ns < min_ns)) min_ns = more.min_ns;
    add_up(*this, more);
  }
};

// One routine called through one stack, summed over the rank's threads.
struct Site : CallFigures {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, routine, required);  // "MPI_Isend"
  MPIREQ_FIELD(std::string, kind);               // of the requests that it creates, if any
  MPIREQ_FIELD(std::vector<Index>, stack, required, in_frames);  // the caller of MPI comes first
  MPIREQ_FIELD(bool, truncated) = false;  // the stack goes on past --stack-depth
  MPIREQ_FIELDS_OF(CallFigures);
  MPIREQ_FIELD(std::optional<Index>, follows, in_sites);  // where most of `work_ns` began
  MPIREQ_FIELD(std::optional<Envelope>, last);            // the arguments of its latest call
  MPIREQ_FIELD(std::optional<SiteRequests>, requests);
};

}  // namespace mpireq::format
