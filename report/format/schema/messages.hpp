// The batches in which --check counted messages before it had an event log. No rank writes them.
#pragma once

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

struct MessageLog {
  static constexpr Type type = Type::message_log;
  Count batches;  // raised before each is made, so that a reader can tell if any is lost
  Relaxed<std::uint8_t> cut_short;
};

struct Stretch {
  static constexpr Type type = Type::stretch;
  Text<32> name;
  std::uint64_t bytes;
};

struct Signature {
  static constexpr Type type = Type::signature;
  const Stretch* stretches;
  std::uint32_t count;
  std::uint32_t spare;  // padding might not be zero, which a field added later relies on
};

struct Channel {
  static constexpr Type type = Type::channel;
  std::uint64_t communicator_id;
  std::uint32_t communicator;  // its serial number
  std::int32_t peer, tag;
  std::uint8_t receives, partitioned;
  Relaxed<std::uint16_t> ordered;
};

struct Batch {
  static constexpr Type type = Type::batch;
  const Channel* channel;
  const Site* site;
  const Signature* signature;
  std::uint32_t position;  // among all of the rank's
  Relaxed<std::uint8_t> bytes_vary;
  Count count, doubtful, bytes, most_bytes;
};

}  // namespace mpireq::state

namespace mpireq::format {

// Values of one basic type, side by side in a message.
struct Stretch {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::string, type, name);  // empty if not known
  MPIREQ_RECORDED(std::uint64_t, bytes, bytes, required) = 0;
};

inline constexpr std::size_t most_stretches = 64;

// A message holds these stretches over and over, until its bytes are used up.
struct Signature {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::vector<Stretch>, stretches, required);
};

// Sends, or receives, of one site and one signature.
struct Batch {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::optional<Index>, site, site, in_sites);
  MPIREQ_FIELD(std::optional<Index>, signature, in_signatures);  // absent if empty, or not known
  MPIREQ_RECORDED(std::uint64_t, count, count, required) = 0;
  MPIREQ_RECORDED(std::uint64_t, doubtful, doubtful) = 0;  // may have been cancelled or refused
  MPIREQ_RECORDED(std::uint64_t, bytes, bytes) = 0;        // the least; for a receive, its room
  MPIREQ_RECORDED(bool, bytes_vary, bytes_vary) = false;
  MPIREQ_RECORDED(std::uint64_t, most_bytes, most_bytes) = 0;  // if they vary; 0 if not known
};

// All sends, or all receives, with one communicator, peer and tag.
struct Channel {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(bool, receives, receives) = false;
  MPIREQ_RECORDED(bool, partitioned, partitioned) = false;  // these match only each other
  MPIREQ_FIELD(std::string, communicator_id, required);
  MPIREQ_FIELD(std::optional<Index>, communicator, in_communicators);  // absent if freed long ago
  MPIREQ_RECORDED(std::int64_t, peer, peer, required) = 0;             // in MPI_COMM_WORLD, or any
  MPIREQ_RECORDED(std::int64_t, tag, tag, required) = 0;               // or any
  MPIREQ_RECORDED(std::uint64_t, ordered, ordered) = 0;  // leading batches in the order of matching
  MPIREQ_FIELD(std::vector<Batch>, batches, required);
};

struct Messages {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(bool, cut_short, cut_short) = false;  // at the limit, so later ones are lacking
  MPIREQ_FIELD(std::vector<Signature>, signatures);
  MPIREQ_FIELD(std::vector<Channel>, channels, required);
};

}  // namespace mpireq::format
