// What one rank has to say: the JSON report, and what a state file is read into.
//
// Each struct lists its JSON keys once, in fields(); the writer and the reader both walk that list.
// The writer leaves out a field that has its default value, except through `always`. Readers ignore
// keys that they do not know, so adding a field needs no new format version.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/format/rank_activity.hpp"
#include "report/format/rank_messages.hpp"
#include "report/format/rank_profile.hpp"

namespace mpireq::format {

inline constexpr std::int64_t report_format = 1;

struct RequestTotals {
  std::uint64_t created = 0;
  std::uint64_t started = 0;    // starts of persistent and partitioned requests
  std::uint64_t completed = 0;  // a persistent request completes once for each start
  std::uint64_t freed = 0;      // by MPI_Request_free
  std::uint64_t live = 0;
  std::uint64_t peak_live = 0;
  std::map<std::string, std::uint64_t> by_kind;  // of those created

  static void fields(auto& self, auto& field) {
    field.always("created", self.created);
    field.always("started", self.started);
    field.always("completed", self.completed);
    field.always("freed", self.freed);
    field.always("live", self.live);
    field.always("peak_live", self.peak_live);
    field.always("by_kind", self.by_kind);
  }
};

struct Related {
  std::string role;  // "created", "completed", "freed", "noticed", "other" or "candidate"
  Index site = 0;

  static void fields(auto& self, auto& field) {
    field.always("role", self.role);
    field.always("site", self.site);
  }
};

struct Finding {
  std::string check;
  std::string severity;
  Index site = 0;  // the faulty call; for leak, unfreed and growth, the creating one
  std::uint64_t count = 0;
  std::string message;
  std::string hint;       // where something more exact than the check's usual fix is known
  std::string mpi_error;  // how MPI then refused the call, if it did
  std::string kind;       // of the request, if there is one
  // The request's. Where the finding counts several, it keeps what they have in common.
  std::optional<Envelope> envelope;
  std::vector<Related> related;

  static void fields(auto& self, auto& field) {
    field.always("check", self.check);
    field.always("severity", self.severity);
    field.always("site", self.site);
    field.always("count", self.count);
    field.always("message", self.message);
    field("hint", self.hint);
    field("mpi_error", self.mpi_error);
    field("kind", self.kind);
    field("envelope", self.envelope);
    field("related", self.related);
  }
};

// The most requests that were seen live in each interval since the rank started.
struct Timeline {
  std::uint64_t interval_ns = 0;
  std::vector<std::uint64_t> live;

  static void fields(auto& self, auto& field) {
    field("interval_ns", self.interval_ns);
    field("live", self.live);
  }
};

struct RankReport {
  std::int64_t format = report_format;
  std::string tool = "mpireq";
  std::string version;  // of mpireq

  std::string run;  // one mpireq-run, which may hold several jobs; else the same as job
  std::string job;  // one MPI_COMM_WORLD
  std::int64_t rank = 0;
  std::int64_t size = 1;
  std::string host;
  std::int64_t pid = 0;
  std::string program;
  std::string mpi;           // the library's own name and version
  std::string thread_level;  // "single", "funneled", "serialized" or "multiple"
  bool check_mode = false;

  std::string end;  // "finalized", "aborted", "died" or "running"
  // Where known, for "aborted" and "died": "MPI_Abort", "mpi-error", or "exit" (without
  // MPI_Finalize). Empty for a rank that crashed or was killed.
  std::string end_cause;
  std::optional<std::int64_t> end_code;  // given to MPI_Abort
  bool end_forced = false;  // a signal, or the failure of another rank, may have caused that end
  bool from_copy = false;   // of its state, which lacks the rank's last moments
  std::uint64_t start_unix_ns = 0;
  std::uint64_t elapsed_ns = 0;   // until the end, or the last sign of life
  std::uint64_t profiled_ns = 0;  // the part of it that the profile covers (MPI_Pcontrol)
  std::uint64_t mpi_ns = 0;       // the sum of the sites' time, less that of calls within calls
  std::uint64_t wait_ns = 0;      // the part of that spent completing requests
  std::uint64_t stall_ns = 0;     // --stall; 0 is off
  // The threads of the process that are neither MPI's nor mpireq's, whether they call MPI or not.
  // Never too few. 0 if unknown.
  std::uint64_t program_threads = 0;
  bool finalizing = false;  // inside MPI_Finalize, and past the program's last callback there
  bool incomplete = false;  // some calls or records are lacking, so it proves no deadlock

  RequestTotals requests;
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // limits reached, checks turned off, parts that were unreadable

  std::vector<Module> modules;
  std::vector<Frame> frames;
  std::vector<Site> sites;
  std::vector<Communicator> communicators;
  std::vector<Peer> peers;
  Timeline timeline;
  std::optional<Messages> messages;  // under --check

  std::vector<Thread> threads;  // empty once finalized
  std::vector<LiveRequest> live;
  std::uint64_t live_omitted = 0;  // live requests that are counted but not listed

  static void fields(auto& self, auto& field) {
    field.always("format", self.format);
    field.always("tool", self.tool);
    field("version", self.version);
    field.always("run", self.run);
    field.always("job", self.job);
    field.always("rank", self.rank);
    field.always("size", self.size);
    field("host", self.host);
    field("pid", self.pid);
    field("program", self.program);
    field("mpi", self.mpi);
    field("thread_level", self.thread_level);
    field("check_mode", self.check_mode);
    field.always("end", self.end);
    field("end_cause", self.end_cause);
    field("end_code", self.end_code);
    field("end_forced", self.end_forced);
    field("from_copy", self.from_copy);
    field.always("start_unix_ns", self.start_unix_ns);
    field.always("elapsed_ns", self.elapsed_ns);
    field.always("profiled_ns", self.profiled_ns);
    field.always("mpi_ns", self.mpi_ns);
    field.always("wait_ns", self.wait_ns);
    field("stall_ns", self.stall_ns);
    field("program_threads", self.program_threads);
    field("finalizing", self.finalizing);
    field("incomplete", self.incomplete);
    field.always("requests", self.requests);
    field.always("findings", self.findings);
    field("notes", self.notes);
    field("modules", self.modules);
    field("frames", self.frames);
    field.always("sites", self.sites);
    field("communicators", self.communicators);
    field("peers", self.peers);
    field("timeline", self.timeline);
    field("messages", self.messages);
    field("threads", self.threads);
    field("live", self.live);
    field("live_omitted", self.live_omitted);
  }
};

}  // namespace mpireq::format
