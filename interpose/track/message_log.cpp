#include "interpose/track/message_log.hpp"

#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t most_records = 32'768;  // of channels, and of batches
// Order is given up well before that, so that there is room left for totals.
constexpr std::size_t most_in_order = 8192;
constexpr std::size_t most_in_order_on_a_channel = 1024;

// With one basic type, the size makes no difference to whether the types match.
std::uint64_t telling_size(const state::Signature* signature, std::uint64_t bytes) {
  return signature && signature->count > 1 ? bytes : 0;
}

bool belongs_in(const state::Batch& batch, const Payload& payload) {
  return batch.site == payload.site && batch.signature == payload.signature &&
         telling_size(batch.signature, batch.bytes) == telling_size(batch.signature, payload.bytes);
}

}  // namespace

MessageLog::MessageLog() : state_(*Arena::publish(arena.allocate<state::MessageLog>())) {}

MessageLog::Channel* MessageLog::channel(const Communicator& communicator, Address address) {
  if (communicator.id == 0) return nullptr;
  return open(communicator.id, communicator.serial, communicator.peers(), address);
}

MessageLog::Channel* MessageLog::narrowed(const Channel& asked, int source, int tag) {
  Address address = asked.address;
  if (address.peer == format::any) address.peer = source;
  if (address.tag == format::any) address.tag = tag;
  if (source < 0 || tag < 0 || address.peer != source || address.tag != tag) return nullptr;
  return open(asked.communicator_id, asked.communicator, asked.peers, address);
}

MessageLog::Channel* MessageLog::open(std::uint64_t id, std::uint32_t serial,
                                      const state::Group& peers, Address address) {
  const std::int64_t least = address.receives ? format::any : 0;
  if (address.peer < least || address.peer >= peers.size || address.tag < least) return nullptr;
  const ChannelKey key{id, address};
  if (const auto known = channels_.find(key); known != channels_.end()) return known->second;
  if (!has_room(channels_.size())) return nullptr;

  Communicator group;
  group.local = peers;
  auto* channel = arena.allocate<Channel>();
  channel->communicator_id = id;
  channel->communicator = serial;
  channel->peer = group.world_rank(address.peer);
  channel->tag = address.tag;
  channel->receives = address.receives;
  channel->partitioned = address.partitioned;
  channel->address = address;
  channel->peers = peers;
  // Partitioned requests pair up in the order of their creation, not of their starts.
  channel->keeps_order = !address.wildcard() && !address.partitioned;
  return channels_[key] = Arena::publish(channel);
}

state::Batch* MessageLog::add(Channel& channel, Payload payload, PostingOrder posted) {
  if (state_.cut_short != 0) return nullptr;
  const PostingOrder last = channel.last_posted;
  if (last.number != 0 && (last.thread != posted.thread || last.number > posted.number)) {
    channel.keeps_order = false;
    channel.ordered = 0;
  }
  channel.last_posted = posted;

  if (payload.bytes == 0) payload.signature = nullptr;
  state::Batch* batch = channel.latest;
  if (!batch || !belongs_in(*batch, payload)) batch = channel.latest = batch_for(channel, payload);
  if (!batch) return nullptr;
  if (batch->bytes != payload.bytes) {
    batch->most_bytes = std::max(batch->most_bytes.get(), payload.bytes);
    batch->bytes_vary = 1;
    batch->bytes = std::min(batch->bytes.get(), payload.bytes);
  }
  batch->count += 1;
  return batch;
}

state::Batch* MessageLog::batch_for(Channel& channel, const Payload& payload) {
  if (channel.keeps_order) {
    if (channel.ordered == 0 ||
        (channel.ordered < most_in_order_on_a_channel && state_.batches < most_in_order)) {
      state::Batch* batch = new_batch(channel, payload);
      if (batch) channel.ordered += 1;
      return batch;
    }
    channel.keeps_order = false;
    note(
        "the record of the order of messages is full: type-mismatch and unmatched check later ones "
        "by their totals");
  }
  state::Batch*& total =
      totals_[{{&channel, payload.site},
               {payload.signature, telling_size(payload.signature, payload.bytes)}}];
  if (!total) total = new_batch(channel, payload);
  return total;
}

state::Batch* MessageLog::new_batch(const Channel& channel, const Payload& payload) {
  const std::uint64_t position = state_.batches;
  if (!has_room(position)) return nullptr;
  state_.batches += 1;
  auto* batch = arena.allocate<state::Batch>();
  batch->channel = &channel;
  batch->site = payload.site;
  batch->signature = payload.signature;
  batch->position = position;
  batch->bytes = payload.bytes;
  batch->most_bytes = payload.bytes;
  return Arena::publish(batch);
}

// Once one operation is lost, none is taken any more: the log stays a true account of a beginning.
bool MessageLog::has_room(std::size_t used) {
  if (used >= most_records && state_.cut_short == 0) {
    state_.cut_short = 1;
    note(
        "the record of messages is full, at 32,768 combinations of communicator, peer, tag, line "
        "and type: later ones are not checked, and none sent to this rank is called unmatched");
  }
  return state_.cut_short == 0;
}

}  // namespace mpireq::track
