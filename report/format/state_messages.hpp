// The records of a state that hold messages, under --check. rank_messages.hpp says what they mean.
#pragma once

#include "report/format/state_layout.hpp"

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
  Count count, doubtful, bytes;
};

// Since layout 2, each batch is one of these.
struct SizedBatch : Batch {
  Count most_bytes;
};

}  // namespace mpireq::state
