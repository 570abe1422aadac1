// The part of a rank's report that says, under --check, which messages it sent and received.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/format/rank_activity.hpp"

namespace mpireq::format {

// Values of one basic type, side by side in a message.
struct Stretch {
  std::string type;  // empty if not known
  std::uint64_t bytes = 0;

  static void fields(auto& self, auto& field) {
    field("type", self.type);
    field.always("bytes", self.bytes);
  }
};

inline constexpr std::size_t most_stretches = 64;

// A message holds these stretches over and over, until its bytes are used up.
struct Signature {
  std::vector<Stretch> stretches;

  static void fields(auto& self, auto& field) { field.always("stretches", self.stretches); }
};

// Sends, or receives, of one site and one signature.
struct Batch {
  std::optional<Index> site;
  std::optional<Index> signature;  // absent if they are empty, or it is not known
  std::uint64_t count = 0;
  std::uint64_t doubtful = 0;  // of those, how many may have been cancelled or refused
  std::uint64_t bytes = 0;     // the least; for a receive, the room in its buffer
  bool bytes_vary = false;
  std::uint64_t most_bytes = 0;  // if they vary; 0 if not known

  static void fields(auto& self, auto& field) {
    field("site", self.site);
    field("signature", self.signature);
    field.always("count", self.count);
    field("doubtful", self.doubtful);
    field("bytes", self.bytes);
    field("bytes_vary", self.bytes_vary);
    field("most_bytes", self.most_bytes);
  }
};

// All sends, or all receives, with one communicator, peer and tag.
struct Channel {
  bool receives = false;
  bool partitioned = false;  // these match only each other
  std::string communicator_id;
  std::optional<Index> communicator;  // absent if it was freed long ago
  std::int64_t peer = 0;              // in MPI_COMM_WORLD, or any
  std::int64_t tag = 0;               // or any
  std::uint64_t ordered = 0;          // this many leading batches are in the order of matching
  std::vector<Batch> batches;

  static void fields(auto& self, auto& field) {
    field("receives", self.receives);
    field("partitioned", self.partitioned);
    field.always("communicator_id", self.communicator_id);
    field("communicator", self.communicator);
    field.always("peer", self.peer);
    field.always("tag", self.tag);
    field("ordered", self.ordered);
    field.always("batches", self.batches);
  }
};

struct Messages {
  bool cut_short = false;  // the limit was reached, and later ones are lacking
  std::vector<Signature> signatures;
  std::vector<Channel> channels;

  static void fields(auto& self, auto& field) {
    field("cut_short", self.cut_short);
    field("signatures", self.signatures);
    field.always("channels", self.channels);
  }
};

}  // namespace mpireq::format
