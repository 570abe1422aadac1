// Communicators and datatypes, the envelopes that name them, and the traffic with each peer.
#pragma once

#include "report/format/schema/basics.hpp"

namespace mpireq::state {

struct Site;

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

inline constexpr std::int32_t absent = INT32_MIN;  // a peer or tag; `any` and `proc_null` apply too

struct Envelope {
  std::uint32_t communicator = 0;  // serial numbers; 0 if unknown
  std::uint32_t datatype = 0;
  std::int32_t peer = absent;
  std::int32_t tag = absent;  // a collective's sequence number
  std::uint64_t bytes = 0;
};

struct Peer {
  static constexpr Type type = Type::peer;
  std::int32_t rank;
  Relaxed<std::uint8_t> inexact;
  Figure messages, bytes, sends, receives;
};

}  // namespace mpireq::state

namespace mpireq::format {

// The world ranks first, first + stride, ...; `first` is `outside` for processes of another job.
struct RankRun {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::int64_t, first, first, required) = 0;
  MPIREQ_RECORDED(std::int64_t, stride, stride, required) = 0;
  MPIREQ_RECORDED(std::int64_t, count, count, required) = 0;
};

// A communicator, or the group behind a window or a file.
struct Communicator {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, id);  // the same on all its members; empty if it cannot be matched
  MPIREQ_RECORDED(std::string, name, name, required);
  MPIREQ_FIELD(std::string, type, required);  // "communicator", "window" or "file"
  MPIREQ_RECORDED(std::optional<Index>, site, site, in_sites);   // that created it
  MPIREQ_RECORDED(std::vector<RankRun>, ranks, local);           // in the order of its own ranks
  MPIREQ_RECORDED(std::vector<RankRun>, remote, remote);         // of an intercommunicator
  MPIREQ_RECORDED(std::uint64_t, collectives, collectives) = 0;  // entered, nonblocking ones too
};

// One direction of an operation. What does not apply, or is not known, is absent.
struct Envelope {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, direction);  // "send", "receive", "collective", or "" (as for a flush)
  MPIREQ_FIELD(std::optional<Index>, communicator, in_communicators);
  MPIREQ_FIELD(std::optional<std::int64_t>, peer);        // as passed; a collective's root
  MPIREQ_FIELD(std::optional<std::int64_t>, world_peer);  // or any, proc_null or outside
  MPIREQ_FIELD(std::optional<std::int64_t>, tag);         // or any
  MPIREQ_FIELD(std::optional<std::uint64_t>, bytes);      // for a receive, the room in its buffer
  MPIREQ_FIELD(std::string, datatype);
  // Counts from 1 the collectives that the rank entered on the communicator, so that equal numbers
  // on two ranks are one operation. Absent for a start of a persistent collective.
  MPIREQ_FIELD(std::optional<std::uint64_t>, sequence);

  auto operator<=>(const Envelope&) const = default;
};

// Point-to-point traffic with one world rank, over all communicators.
struct Peer {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, rank, required) = 0;  // or `any`, for receives that named no source
  MPIREQ_RECORDED(std::uint64_t, messages, messages, sum) = 0;  // sent while the profile was on
  MPIREQ_RECORDED(std::uint64_t, bytes, bytes, sum) = 0;
  // Operations posted since the start, complete or not, those of current calls included. A cancel
  // or an error takes none back, and sets `inexact`.
  MPIREQ_RECORDED(std::uint64_t, sends, sends, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, receives, receives, sum) = 0;
  MPIREQ_RECORDED(bool, inexact, inexact, max) = false;
};

}  // namespace mpireq::format
