// A rank as a whole: the header of its state, and the top level of its report.
#pragma once

#include "report/format/schema/buffers.hpp"
#include "report/format/schema/collectives.hpp"
#include "report/format/schema/events.hpp"
#include "report/format/schema/findings.hpp"
#include "report/format/schema/messages.hpp"
#include "report/format/schema/threads.hpp"
#include "report/format/schema/windows.hpp"

namespace mpireq::state {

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
  Text<80> crash;
  Count crash_ns;
  Relaxed<std::int32_t> crash_signal;
  Text<256> name;
};
static_assert(sizeof(Segment) + sizeof(Chunk) + sizeof(Header) <= header_bytes);

struct Region {
  static constexpr Type type = Type::region;
  Text<128> name;
  Count calls, ticks, mpi_ticks;
};

struct Note {
  static constexpr Type type = Type::note;
  Text<240> text;
};

}  // namespace mpireq::state

namespace mpireq::format {

// Readers ignore keys that they do not know, so a new field needs no new format.
inline constexpr std::int64_t report_format = 1;

// The most requests that were seen live in each interval since the rank started.
struct Timeline {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::uint64_t, interval_ns) = 0;
  MPIREQ_FIELD(std::vector<std::uint64_t>, live);
};

// Summed over the rank's threads.
struct Region {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::string, name, name, required);
  MPIREQ_RECORDED(std::uint64_t, calls, calls, required) = 0;
  MPIREQ_RECORDED(std::uint64_t, time_ns, ticks, in_ticks) = 0;
  MPIREQ_RECORDED(std::uint64_t, mpi_ns, mpi_ticks, in_ticks) = 0;
};

// The figures of a rank that its job has too.
struct Totals {
  MPIREQ_RECORD;
  // Until the end or the last sign of life, and the part of that which MPI_Pcontrol left on.
  MPIREQ_RECORDED(std::uint64_t, elapsed_ns, elapsed_ns, required, max) = 0;
  MPIREQ_RECORDED(std::uint64_t, profiled_ns, profiled_ns, required, sum) = 0;
  MPIREQ_FIELD(std::uint64_t, mpi_ns, required, sum) = 0;   // less that of calls within calls
  MPIREQ_FIELD(std::uint64_t, wait_ns, required, sum) = 0;  // the part spent completing requests
  MPIREQ_FIELD(RequestTotals, requests, required, sum);
};

struct RankReport : Totals {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, format, required) = report_format;
  MPIREQ_FIELD(std::string, tool, required) = "mpireq";
  MPIREQ_RECORDED(std::string, version, tool_version);

  MPIREQ_RECORDED(std::string, run, run, required);  // one mpireq-run; else the same as `job`
  MPIREQ_RECORDED(std::string, job, job, required);  // one MPI_COMM_WORLD
  MPIREQ_RECORDED(std::int64_t, rank, rank, required, shown) = 0;
  MPIREQ_RECORDED(std::int64_t, size, size, required) = 1;

  MPIREQ_FIELD(std::string, end, required, shown);  // "finalized", "aborted", "died" or "running"
  // Where known, for "aborted" and "died": "MPI_Abort", "mpi-error", or "exit" (without
  // MPI_Finalize). Empty for a rank that crashed or was killed.
  MPIREQ_FIELD(std::string, end_cause, shown);
  MPIREQ_FIELD(std::optional<std::int64_t>, end_code, shown);  // given to MPI_Abort
  MPIREQ_RECORDED(bool, end_forced, end_forced) = false;
  // "SIGSEGV", "an uncaught ValueError". After an exception the rank may go on to MPI_Finalize.
  MPIREQ_RECORDED(std::string, crash, crash, shown);
  MPIREQ_RECORDED(std::int64_t, crash_signal, crash_signal) = 0;
  MPIREQ_RECORDED(std::uint64_t, crash_ns, crash_ns) = 0;  // since the rank's start
  MPIREQ_FIELD(bool, from_copy) = false;  // of its state, which lacks the rank's last moments

  MPIREQ_RECORDED(std::string, host, host, shown);
  MPIREQ_RECORDED(std::int64_t, pid, pid, shown) = 0;
  MPIREQ_RECORDED(std::string, program, program, shown);
  MPIREQ_RECORDED(std::string, name, name, shown);  // --name
  MPIREQ_RECORDED(std::string, mpi, mpi, shown);    // the library's own name and version
  MPIREQ_FIELD(std::string, thread_level, shown);
  MPIREQ_RECORDED(bool, check_mode, check_mode, shown) = false;
  MPIREQ_RECORDED(std::uint64_t, start_unix_ns, start_unix_ns, required, shown) = 0;
  MPIREQ_FIELDS_OF(Totals);
  MPIREQ_RECORDED(std::uint64_t, stall_ns, stall_ns) = 0;  // --stall; 0 is off
  // The threads of the process that are neither MPI's nor mpireq's, whether they call MPI or not.
  // Never too few. 0 if unknown.
  MPIREQ_RECORDED(std::uint64_t, program_threads, program_threads) = 0;
  MPIREQ_FIELD(bool, finalizing) = false;  // in MPI_Finalize, past the program's last callback
  MPIREQ_RECORDED(bool, incomplete, incomplete) = false;  // so it proves no deadlock

  MPIREQ_FIELD(std::vector<Finding>, findings, required);
  MPIREQ_FIELD(std::vector<std::string>, notes);  // limits reached, checks off, unreadable parts
  MPIREQ_FIELD(std::vector<Module>, modules);
  MPIREQ_FIELD(std::vector<Frame>, frames);
  MPIREQ_FIELD(std::vector<Site>, sites, required);
  MPIREQ_FIELD(std::vector<Communicator>, communicators);
  MPIREQ_FIELD(Collectives, collectives);
  MPIREQ_FIELD(std::vector<Window>, windows);
  MPIREQ_FIELD(std::vector<Peer>, peers, shown);
  MPIREQ_FIELD(Timeline, timeline, shown);
  MPIREQ_FIELD(std::vector<Region>, regions);
  MPIREQ_FIELD(std::optional<Events>, events);      // under --trace and --check
  MPIREQ_FIELD(std::optional<Messages>, messages);  // of releases that had no event log
  MPIREQ_FIELD(std::vector<Buffer>, buffers);       // under --check
  MPIREQ_FIELD(std::vector<Thread>, threads);       // empty once finalized
  MPIREQ_FIELD(std::vector<ThreadStack>, stacks);   // the same; the main thread's comes first
  MPIREQ_FIELD(std::vector<LiveRequest>, live);
  MPIREQ_FIELD(std::uint64_t, live_omitted) = 0;  // live requests that are counted but not listed
};

}  // namespace mpireq::format
