// The record of a rank's sends and receives, from which the viewer pairs them.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/objects.hpp"

namespace mpireq::track {

struct Payload {
  const state::Site* site = nullptr;
  const state::Signature* signature = nullptr;
  std::uint64_t bytes = 0;
};

// When an operation was posted. `thread` is null where the program keeps threads from racing.
struct PostingOrder {
  std::uint64_t number = 0;
  const void* thread = nullptr;
};

// A rank may die between any two stores. The record then still never claims an order that is wrong.
// The caller keeps threads out of each other's way.
class MessageLog {
 public:
  struct Address {
    int peer = 0;  // in the communicator, or any
    int tag = 0;
    bool receives = false;
    bool partitioned = false;

    bool wildcard() const { return peer == format::any || tag == format::any; }
    bool operator==(const Address&) const = default;
  };

  struct Channel : state::Channel {
    Address address;
    state::Group peers;
    state::Batch* latest = nullptr;
    PostingOrder last_posted;
    bool keeps_order = false;
  };

  MessageLog();

  PostingOrder now(const void* thread) { return {++posted_, thread}; }

  // Null if other ranks cannot tell the communicator, MPI will refuse the address, it is
  // MPI_PROC_NULL, or the log is full.
  Channel* channel(const Communicator& communicator, Address address);
  // Where a receive that was posted on `asked` belongs, now that its status is known.
  Channel* narrowed(const Channel& asked, int source, int tag);

  // Null once the log is full.
  state::Batch* add(Channel& channel, Payload payload, PostingOrder posted);

 private:
  template <class First, class Second>
  struct Key {
    First first;
    Second second;
    bool operator==(const Key&) const = default;
  };
  using ChannelKey = Key<std::uint64_t, Address>;
  using BatchKey =
      Key<Key<const Channel*, const state::Site*>, Key<const state::Signature*, std::uint64_t>>;
  struct Hash {
    std::size_t operator()(const ChannelKey& key) const {
      return runtime::hash(key.first, key.second.peer, key.second.tag, key.second.receives);
    }
    std::size_t operator()(const BatchKey& key) const {
      return runtime::hash(key.first.first, key.first.second, key.second.first, key.second.second);
    }
  };

  Channel* open(std::uint64_t id, std::uint32_t serial, const state::Group& peers, Address address);
  state::Batch* batch_for(Channel& channel, const Payload& payload);
  state::Batch* new_batch(const Channel& channel, const Payload& payload);
  bool has_room(std::size_t used);

  state::MessageLog& state_;
  std::uint64_t posted_ = 0;
  std::unordered_map<ChannelKey, Channel*, Hash> channels_;
  std::unordered_map<BatchKey, state::Batch*, Hash> totals_;
};

}  // namespace mpireq::track
