// The part of a rank's report that says what it did: call sites, their figures, and its peers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/format/rank_activity.hpp"

namespace mpireq::format {

struct Module {
  std::string path;
  std::string build_id;  // hexadecimal. Without one, size and time tell a rebuilt file
  std::uint64_t size = 0;
  std::uint64_t modified_unix_ns = 0;
  std::vector<std::uint64_t> path_bytes;  // if they are not all ASCII: JSON holds only UTF-8

  std::string exact_path() const {
    return path_bytes.empty() ? path : std::string(path_bytes.begin(), path_bytes.end());
  }

  static void fields(auto& self, auto& field) {
    field.always("path", self.path);
    field("build_id", self.build_id);
    field("size", self.size);
    field("modified_unix_ns", self.modified_unix_ns);
    field("path_bytes", self.path_bytes);
  }
};

// Machine code has a module and an offset; a Python frame has a function, a file and a line.
struct Frame {
  std::optional<Index> module;
  std::uint64_t offset = 0;  // the return address, as an address in the ELF file
  std::string function;
  std::string file;
  std::uint64_t line = 0;

  static void fields(auto& self, auto& field) {
    field("module", self.module);
    field("offset", self.offset);
    field("function", self.function);
    field("file", self.file);
    field("line", self.line);
  }
};

// What became of the requests that a site created. An operation is a request, or one start of it.
struct SiteRequests {
  // Exact, and counted while the profile is paused too.
  std::uint64_t created = 0;
  std::uint64_t started = 0;
  std::uint64_t completed = 0;
  std::uint64_t freed = 0;
  std::uint64_t live = 0;
  std::uint64_t peak_live = 0;

  std::uint64_t wait_ns = 0;  // of waits and tests, shared among the requests that they completed
  std::uint64_t polls = 0;    // tests that were given one of them and completed nothing

  // Sums over a sample of the completed operations.
  std::uint64_t samples = 0;
  std::uint64_t lifetime_ns = 0;  // from the creation or start until the completion
  std::uint64_t overlap_ns = 0;   // the part of that before the call that completed it
  // Those whose wait was the thread's next MPI call, under 10 us after the creation or start.
  std::uint64_t waited_at_once = 0;

  static void fields(auto& self, auto& field) {
    field.always("created", self.created);
    field("started", self.started);
    field.always("completed", self.completed);
    field("freed", self.freed);
    field.always("live", self.live);
    field("peak_live", self.peak_live);
    field("wait_ns", self.wait_ns);
    field("polls", self.polls);
    field("samples", self.samples);
    field("lifetime_ns", self.lifetime_ns);
    field("overlap_ns", self.overlap_ns);
    field("waited_at_once", self.waited_at_once);
  }
};

// One routine called through one stack, summed over the rank's threads.
struct Site {
  std::string routine;       // "MPI_Isend"
  std::string kind;          // of the requests that it creates, if any
  std::vector<Index> stack;  // in `frames`, innermost first, from the caller of MPI
  bool truncated = false;    // the stack goes on past --stack-depth

  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;  // time is exact if this equals calls, else scaled from a sample
  std::uint64_t time_ns = 0;
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;
  std::uint64_t empty_polls = 0;  // calls of a test or probe that found nothing
  std::uint64_t repeats = 0;  // calls with the buffer, count, type, peer and tag of the one before
  // A persistent request's bytes count here, at its creating site, at each start.
  std::uint64_t bytes = 0;
  // Operations by size. The key is the bucket's least size, "0", "1", "2", "4", ...; a bucket ends
  // below twice that.
  std::map<std::string, std::uint64_t> sizes;

  std::optional<Envelope> last;  // the arguments of its latest call
  std::optional<SiteRequests> requests;

  static void fields(auto& self, auto& field) {
    field.always("routine", self.routine);
    field("kind", self.kind);
    field.always("stack", self.stack);
    field("truncated", self.truncated);
    field.always("calls", self.calls);
    field("timed_calls", self.timed_calls);
    field("time_ns", self.time_ns);
    field("min_ns", self.min_ns);
    field("max_ns", self.max_ns);
    field("empty_polls", self.empty_polls);
    field("repeats", self.repeats);
    field("bytes", self.bytes);
    field("sizes", self.sizes);
    field("last", self.last);
    field("requests", self.requests);
  }
};

// Point-to-point traffic with one world rank, over all communicators.
struct Peer {
  std::int64_t rank = 0;       // or `any`, for the receives that named no source
  std::uint64_t messages = 0;  // sent to it, as far as the profile covers
  std::uint64_t bytes = 0;
  // Operations posted since the start, complete or not, those of current calls included. A cancel
  // or an error takes none back, and sets `inexact`.
  std::uint64_t sends = 0;
  std::uint64_t receives = 0;
  bool inexact = false;

  static void fields(auto& self, auto& field) {
    field.always("rank", self.rank);
    field("messages", self.messages);
    field("bytes", self.bytes);
    field("sends", self.sends);
    field("receives", self.receives);
    field("inexact", self.inexact);
  }
};

}  // namespace mpireq::format
