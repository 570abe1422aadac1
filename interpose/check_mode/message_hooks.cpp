#include "interpose/check_mode/message_hooks.hpp"

#include <unordered_map>
#include <utility>

#include "interpose/check_mode/type_signature.hpp"

namespace mpireq::check_mode {
namespace {

using checks::MessageLog;

// A message that a matched probe has taken, and whose datatype only its receive will tell.
struct Probed {
  MessageLog::Channel* channel;
  state::Batch* placeholder;
  checks::Moment posted;
};

constinit std::mutex log_mutex;  // over these two, and every MessageState
MessageLog* message_log = nullptr;
auto& probed = *new std::unordered_map<std::uint64_t, Probed>;

bool is_probe(const mpi::Message& arguments) { return arguments.part.type == MPI_Datatype{}; }

checks::Moment now() {
  return message_log->now(track::header->thread_level == 3 ? track::this_lane : nullptr);
}

checks::Payload payload_of(const Call& call, const mpi::Part& part, int partitions = 1) {
  const TypeSignature type = signature_of(part.type);
  const std::uint64_t count = std::max<MPI_Count>(part.count, 0);
  return {call.tally->site, type.signature, count * std::max(partitions, 0) * type.size};
}

MessageLog::Channel* channel_of(MPI_Comm handle, MessageLog::Address address) {
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(handle));
  address.peer = mpi::plain_peer(address.peer);
  if (address.tag < 0) address.tag = address.tag == MPI_ANY_TAG ? format::any : format::outside;
  return communicator ? message_log->channel(*communicator, address) : nullptr;
}

// It counts before MPI has it, since MPI may end the job for the very mismatch.
void begin(MessageState& state) {
  state.posted = now();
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
void move(state::Batch& from, MessageLog::Channel* to, const checks::Payload& payload,
          checks::Moment posted) {
  if (to && message_log->add(*to, payload, posted)) from.count += -1;
}

void narrow(const Transfer& transfer, checks::Moment posted, const MPI_Status& status) {
  if (!transfer.batch || !transfer.channel->address.wildcard()) return;
  move(*transfer.batch, message_log->narrowed(*transfer.channel, status.MPI_SOURCE, status.MPI_TAG),
       transfer.payload, posted);
}

// Until its receive it stands as one of any tag, which keeps later receives from being paired.
void take_probed(const mpi::Message& arguments, const MPI_Status* status) {
  const std::lock_guard lock(log_mutex);
  const mpi::Part& part = arguments.part;
  auto* channel = channel_of(arguments.communicator, {part.peer, part.tag, true});
  auto* waiting = channel_of(arguments.communicator, {part.peer, MPI_ANY_TAG, true});
  probed.erase(handle_bits(*arguments.matched));
  if (!channel || !waiting) return;
  if (status) {
    auto* exact = message_log->narrowed(*channel, status->MPI_SOURCE, status->MPI_TAG);
    if (exact) channel = exact;
  }
  const checks::Moment posted = now();
  if (state::Batch* placeholder = message_log->add(*waiting, {}, posted)) {
    probed[handle_bits(*arguments.matched)] = {channel, placeholder, posted};
  }
}

// The message is used up whatever becomes of this receive, so nothing more is followed.
void receive_probed(MPI_Message handle, const checks::Payload& payload) {
  const std::lock_guard lock(log_mutex);
  if (const auto node = probed.extract(handle_bits(handle))) {
    move(*node.mapped().placeholder, node.mapped().channel, payload, node.mapped().posted);
  }
}

}  // namespace

void open_message_log() { message_log = new MessageLog; }

void message_posting(const Call& call, const mpi::Message& arguments, MessageState& state) {
  if (is_probe(arguments)) return;
  const mpi::Part& part = arguments.part;
  const mpi::Part& reply = arguments.reply;
  if (arguments.matched) return receive_probed(*arguments.matched, payload_of(call, part));

  const bool sends = call.routine.is(trait::sends);
  const bool partitioned = call.routine.kind == MPIREQ_KIND_PARTITIONED;
  auto& [first, second] = state.transfers;
  state.exchange = sends && call.routine.is(trait::receives);
  first.payload = payload_of(call, part, partitioned ? arguments.partitions : 1);
  if (state.exchange) second.payload = payload_of(call, reply);

  const std::lock_guard lock(log_mutex);
  first.channel = channel_of(arguments.communicator, {part.peer, part.tag, !sends, partitioned});
  if (state.exchange) {
    second.channel = channel_of(arguments.communicator, {reply.peer, reply.tag, true});
  }
  if (!call.routine.persistent()) begin(state);
}

void message_posted(const Call& call, const mpi::Message& arguments, MessageState& state,
                    int result) {
  const MPI_Status* status = call.status;
  if (result != MPI_SUCCESS) {
    int error_class = result;
    library.Error_class(result, &error_class);
    if (error_class == MPI_ERR_TRUNCATE) return;  // It has taken its message all the same.
    const std::lock_guard lock(log_mutex);
    doubt(state);
  } else if (is_probe(arguments)) {
    if (arguments.matched && (!arguments.flag || *arguments.flag)) take_probed(arguments, status);
  } else if (status && call.routine.is(trait::blocks)) {
    const std::lock_guard lock(log_mutex);
    narrow(state.transfers[state.exchange ? 1 : 0], state.posted, *status);
  }
}

void message_started(MessageState& state) {
  const std::lock_guard lock(log_mutex);
  begin(state);
}

void message_cancelling(MessageState& state) {
  const std::lock_guard lock(log_mutex);
  doubt(state);
}

void message_ended(const Call& call, MessageState& state, Ending ending, const MPI_Status* status) {
  const std::lock_guard lock(log_mutex);
  Transfer& transfer = state.transfers[0];
  // A receive stays posted, or has taken its message, whatever error a wait gives.
  const bool stands =
      call.routine.is(trait::completes) && transfer.channel && transfer.channel->receives;
  if (ending == Ending::unknown && !stands) doubt(state);
  // MPICH leaves the status of an MPI_Isendrecv unset, and no status tells of two cancels.
  if (ending == Ending::completed && status && transfer.batch && !state.exchange) {
    int cancelled = 0;
    state::Batch& batch = *transfer.batch;
    if (state.doubtful) library.Test_cancelled(status, &cancelled);
    if (cancelled) batch.count += -1;
    if (state.doubtful) batch.doubtful += -1;
    if (!cancelled) narrow(transfer, state.posted, *status);
  }
  for (Transfer& each : state.transfers) each.batch = nullptr;
}

}  // namespace mpireq::check_mode
