// The part of a rank's report that says where it stood: communicators, live requests, threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mpireq::format {

// A position in one of the same report's arrays.
using Index = std::uint64_t;

// Stand for MPI's constants, whose values differ between libraries.
inline constexpr std::int64_t any = -1;        // MPI_ANY_SOURCE, MPI_ANY_TAG
inline constexpr std::int64_t proc_null = -2;  // MPI_PROC_NULL
inline constexpr std::int64_t outside = -3;    // a process of another job, or an invalid rank

// The world ranks first, first + stride, ...; `first` is `outside` for processes of another job.
struct RankRun {
  std::int64_t first = 0;
  std::int64_t stride = 0;
  std::int64_t count = 0;

  static void fields(auto& self, auto& field) {
    field.always("first", self.first);
    field.always("stride", self.stride);
    field.always("count", self.count);
  }
};

// A communicator, or the group behind a window or a file.
struct Communicator {
  std::string id;  // the same on all its members; empty if it cannot be matched across ranks
  std::string name;
  std::string type;               // "communicator", "window" or "file"
  std::optional<Index> site;      // that created it
  std::vector<RankRun> ranks;     // in the order of its own ranks
  std::vector<RankRun> remote;    // of an intercommunicator
  std::uint64_t collectives = 0;  // how many this rank has entered on it, nonblocking ones too

  static void fields(auto& self, auto& field) {
    field("id", self.id);
    field.always("name", self.name);
    field.always("type", self.type);
    field("site", self.site);
    field("ranks", self.ranks);
    field("remote", self.remote);
    field("collectives", self.collectives);
  }
};

// One direction of an operation. What does not apply, or is not known, is absent.
struct Envelope {
  std::string direction;  // "send", "receive", "collective", or "" (generalized, flush)
  std::optional<Index> communicator;
  std::optional<std::int64_t> peer;        // as passed, or any or proc_null; a collective's root
  std::optional<std::int64_t> world_peer;  // in MPI_COMM_WORLD, or any, proc_null or outside
  std::optional<std::int64_t> tag;         // or any
  std::optional<std::uint64_t> bytes;      // for a receive, the room in its buffer
  std::string datatype;
  // Counts from 1 the collectives that the rank entered on the communicator, so that equal numbers
  // on two ranks are one operation. Absent for a start of a persistent collective.
  std::optional<std::uint64_t> sequence;

  static void fields(auto& self, auto& field) {
    field("direction", self.direction);
    field("communicator", self.communicator);
    field("peer", self.peer);
    field("world_peer", self.world_peer);
    field("tag", self.tag);
    field("bytes", self.bytes);
    field("datatype", self.datatype);
    field("sequence", self.sequence);
  }
  bool operator==(const Envelope&) const = default;
};

// Live requests that are alike in all of this.
struct LiveRequest {
  Index site = 0;
  std::uint64_t count = 1;
  bool active = false;
  bool cancelled = false;
  // Known to need nothing more: it completed at once, or had its MPI_Grequest_complete. Any other
  // active request may also be complete inside MPI, which only a wait or a test would show.
  bool complete = false;
  std::vector<Envelope> envelopes;  // two for a send-receive
  std::uint64_t partitions = 0;
  std::uint64_t partitions_ready = 0;  // of a partitioned send, since its last start

  static void fields(auto& self, auto& field) {
    field.always("site", self.site);
    field.always("count", self.count);
    field.always("active", self.active);
    field("cancelled", self.cancelled);
    field("complete", self.complete);
    field("envelopes", self.envelopes);
    field("partitions", self.partitions);
    field("partitions_ready", self.partitions_ready);
  }
};

// A thread that has called MPI and has not ended.
struct Thread {
  std::int64_t id = 0;  // the kernel's
  // "in_call"; "polling", while its tests or probes keep finding nothing; or "outside" MPI.
  std::string state;
  std::optional<Index> site;  // of the current call, or the last one
  // At least this long before the last sign of life, it has been in this call or loop.
  std::uint64_t idle_ns = 0;
  bool any_of = false;              // one of the requests is enough, as for MPI_Waitany
  std::vector<Envelope> envelopes;  // the call's own arguments; two for a send-receive
  std::vector<Index> awaited;       // in `live`: the requests that the call was given

  static void fields(auto& self, auto& field) {
    field.always("id", self.id);
    field.always("state", self.state);
    field("site", self.site);
    field("idle_ns", self.idle_ns);
    field("any_of", self.any_of);
    field("envelopes", self.envelopes);
    field("awaited", self.awaited);
  }
};

}  // namespace mpireq::format
