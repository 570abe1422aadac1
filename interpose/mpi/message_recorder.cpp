#include <mutex>

#include "interpose/mpi/subscribers.hpp"
#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
namespace {

using runtime::Mutex;
using track::MessageLog;
using MessageState = MessageRecorder::State;
using Transfer = MessageRecorder::Transfer;

// A message that a matched probe has taken, and whose datatype only its receive will tell.
struct ProbedMessage : track::HandleRecord {
  static constexpr auto own_kind = track::HandleKind::probed_message;
  MessageLog::Channel* channel = nullptr;
  state::Batch* placeholder = nullptr;  // null once it has been received
  track::PostingOrder posted;
};

// What a call's arguments were found to mean. Most calls repeat those of a recent one.
struct KnownChannel {
  struct Key {
    std::uint64_t communicator, type;
    int peer, tag;
    std::uint32_t generation;  // of the handles
    bool receives, partitioned;
    bool operator==(const Key&) const = default;
  } key;
  MessageLog::Channel* channel;
  TypeSignature type;
};

constinit Mutex log_mutex;  // over these two, and every MessageState and ProbedMessage
constinit std::array<KnownChannel, 256> recent_channels{};
MessageLog* message_log = nullptr;

track::PostingOrder posting_order() {
  return message_log->now(track::header->thread_level == 3 ? track::this_thread_state : nullptr);
}

track::Payload payload_of(const track::Call& call, TypeSignature type, MPI_Count count) {
  return {call.site_stats().site, type.signature, std::max<MPI_Count>(count, 0) * type.size};
}

MessageLog::Channel* channel_of(MPI_Comm handle, MessageLog::Address address) {
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(handle));
  address.peer = plain_peer(address.peer);
  if (address.tag < 0) address.tag = address.tag == MPI_ANY_TAG ? format::any : format::outside;
  return communicator ? message_log->channel(*communicator, address) : nullptr;
}

[[gnu::noinline]] void find_channel(KnownChannel& known, const KnownChannel::Key& key,
                                    MPI_Comm communicator, MPI_Datatype datatype,
                                    MessageLog::Address address, std::unique_lock<Mutex>& lock) {
  lock.unlock();
  const TypeSignature type = signature_of(datatype);
  lock.lock();
  known = {key, channel_of(communicator, address), type};
}

[[gnu::always_inline]] inline void describe(Transfer& transfer, const track::Call& call,
                                            const Message& arguments, const Part& part,
                                            bool receives, std::unique_lock<Mutex>& lock) {
  const bool partitioned = call.routine().kind == MPIREQ_KIND_PARTITIONED;
  const KnownChannel::Key key{handle_bits(arguments.communicator),
                              handle_bits(part.type),
                              part.peer,
                              part.tag,
                              track::object_generation,
                              receives,
                              partitioned};
  const std::uint64_t mixed = key.communicator + key.type * 8 + key.peer * 1021ULL + key.tag;
  KnownChannel& known = recent_channels[(mixed * 2 + receives) * runtime::golden_ratio >> 56];
  if (known.key != key) [[unlikely]] {
    find_channel(known, key, arguments.communicator, part.type,
                 {part.peer, part.tag, receives, partitioned}, lock);
  }
  transfer.channel = known.channel;
  transfer.payload =
      payload_of(call, known.type, partitioned ? part.count * arguments.partitions : part.count);
}

// It counts before MPI has it, since MPI may end the job for the very mismatch.
void begin(MessageState& state) {
  state.posted = posting_order();
  state.doubtful = false;
  for (Transfer& transfer : state.transfers) {
    if (!transfer.channel) continue;
    transfer.batch = message_log->add(*transfer.channel, transfer.payload, state.posted);
  }
}

void doubt(MessageState& state) {
  if (std::exchange(state.doubtful, true)) return;
  for (const Transfer& transfer : state.transfers) {
    if (transfer.batch) transfer.batch->doubtful += 1;
  }
}

// Added before it is taken away, so that a rank that dies in between has lost nothing.
void move(state::Batch& from, MessageLog::Channel* to, const track::Payload& payload,
          track::PostingOrder posted) {
  if (to && message_log->add(*to, payload, posted)) from.count += -1;
}

void narrow(const Transfer& transfer, track::PostingOrder posted, const MPI_Status& status) {
  if (!transfer.batch || !transfer.channel->address.wildcard()) return;
  move(*transfer.batch, message_log->narrowed(*transfer.channel, status.MPI_SOURCE, status.MPI_TAG),
       transfer.payload, posted);
}

// Until its receive it stays_posted as one of any tag, which keeps later receives from being
// paired.
[[gnu::noinline]] void take_probed(const Message& arguments, const MPI_Status* status) {
  const std::lock_guard lock(log_mutex);
  const Part& part = arguments.receive;
  auto* channel = channel_of(arguments.communicator, {part.peer, part.tag, true});
  auto* waiting = channel_of(arguments.communicator, {part.peer, MPI_ANY_TAG, true});
  auto& probed = track::handle_registry.at<ProbedMessage>(handle_bits(*arguments.message));
  probed.placeholder = nullptr;
  if (!channel || !waiting) return;
  if (status) {
    auto* exact = message_log->narrowed(*channel, status->MPI_SOURCE, status->MPI_TAG);
    if (exact) channel = exact;
  }
  probed.channel = channel;
  probed.posted = posting_order();
  probed.placeholder = message_log->add(*waiting, {}, probed.posted);
}

// The message is used up whatever becomes of this receive, so nothing more is followed.
[[gnu::noinline]] void receive_probed(MPI_Message handle, const track::Payload& payload) {
  const std::lock_guard lock(log_mutex);
  auto* probed = track::handle_registry.find<ProbedMessage>(handle_bits(handle));
  if (!probed || !probed->placeholder) return;
  move(*std::exchange(probed->placeholder, nullptr), probed->channel, payload, probed->posted);
}

}  // namespace

void MessageRecorder::open_log() { message_log = new MessageLog; }

void MessageRecorder::on(const event::Posting<Message>& posting) {
  const auto& [call, details, arguments] = posting;
  const Routine& routine = *details.creator;
  State& state = state_of<State>(details) = {};
  if (routine.is(trait::probes)) return;
  const Part& part = arguments.first(routine);
  if (arguments.message) {
    return receive_probed(*arguments.message,
                          payload_of(call, signature_of(part.type), part.count));
  }
  const bool sends = routine.is(trait::sends);
  state.exchange = sends && routine.is(trait::receives);
  std::unique_lock lock(log_mutex);
  describe(state.transfers[0], call, arguments, part, !sends, lock);
  if (state.exchange) describe(state.transfers[1], call, arguments, arguments.receive, true, lock);
  if (!routine.persistent()) begin(state);
}

void MessageRecorder::on(const event::Posted<Message>& posted) {
  const auto& [call, details, arguments, result] = posted;
  const MPI_Status* status = unless_ignored(arguments.status);
  if (result != MPI_SUCCESS) {
    int error_class = result;
    real.Error_class(result, &error_class);
    // A truncated message has been taken all the same.
    if (error_class != MPI_ERR_TRUNCATE) on(event::Cancelling{details});
  } else if (details.creator->is(trait::probes)) {
    if (arguments.message && (!arguments.flag || *arguments.flag)) take_probed(arguments, status);
  } else if (status && details.creator->is(trait::blocks)) {
    const State& state = state_of<State>(details);
    const std::lock_guard lock(log_mutex);
    narrow(state.transfers[state.exchange ? 1 : 0], state.posted, *status);
  }
}

void MessageRecorder::on(const event::Starting& starting) {
  if (!starting.details.creator->is(trait::tagged)) return;
  const std::lock_guard lock(log_mutex);
  begin(state_of<State>(starting.details));
}

void MessageRecorder::on(const event::Cancelling& cancelling) {
  if (!cancelling.details.creator->is(trait::tagged)) return;
  const std::lock_guard lock(log_mutex);
  doubt(state_of<State>(cancelling.details));
}

void MessageRecorder::on(const event::Ended& ended) {
  using event::Ending;
  const auto& [call, details, ending, programs_status] = ended;
  if (!details.creator->is(trait::tagged)) return;
  const auto* status = static_cast<const MPI_Status*>(programs_status);
  State& state = state_of<State>(details);
  const std::lock_guard lock(log_mutex);
  Transfer& transfer = state.transfers[0];
  // A receive stays posted, or has taken its message, whatever error a wait gives.
  const bool stays_posted =
      call.routine().is(trait::completes) && transfer.channel && transfer.channel->receives;
  // One that ends in its creating call was complete at once, and can no longer be cancelled.
  if (ending == Ending::unknown && !stays_posted && call.routine().kind == 0) doubt(state);
  // MPICH leaves the status of an MPI_Isendrecv unset, and no status tells of two cancels.
  if (ending == Ending::completed && status && transfer.batch && !state.exchange) {
    int cancelled = 0;
    state::Batch& batch = *transfer.batch;
    if (state.doubtful) real.Test_cancelled(status, &cancelled);
    if (cancelled) batch.count += -1;
    if (state.doubtful) batch.doubtful += -1;
    if (!cancelled) narrow(transfer, state.posted, *status);
  }
  for (Transfer& each : state.transfers) each.batch = nullptr;
}

}  // namespace mpireq::mpi
