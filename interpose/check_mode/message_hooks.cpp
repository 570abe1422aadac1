#include "interpose/check_mode/message_hooks.hpp"

#include <unordered_map>
#include <utility>

#include "interpose/check_mode/mutex.hpp"
#include "interpose/check_mode/type_signature.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::check_mode {
namespace {

using checks::MessageLog;

// A message that a matched probe has taken, and whose datatype only its receive will tell.
struct Probed {
  MessageLog::Channel* channel;
  state::Batch* placeholder;
  checks::PostingOrder posted;
};

// What a call's arguments were found to mean. Most calls repeat those of a recent one.
struct Route {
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

constinit Mutex log_mutex;  // over these three, and every MessageState
constinit std::array<Route, 256> routes{};
MessageLog* message_log = nullptr;
auto&& probed = runtime::NeverDestroyed<std::unordered_map<std::uint64_t, Probed>>().value;

bool is_probe(const mpi::Message& arguments) { return arguments.part.type == MPI_Datatype{}; }

checks::PostingOrder now() {
  return message_log->now(track::header->thread_level == 3 ? track::this_thread_state : nullptr);
}

checks::Payload payload_of(const Call& call, TypeSignature type, MPI_Count count) {
  return {call.stats->site, type.signature, std::max<MPI_Count>(count, 0) * type.size};
}

MessageLog::Channel* channel_of(MPI_Comm handle, MessageLog::Address address) {
  const auto* communicator =
      track::find_communicator(state::Object::communicator, handle_bits(handle));
  address.peer = mpi::plain_peer(address.peer);
  if (address.tag < 0) address.tag = address.tag == MPI_ANY_TAG ? format::any : format::outside;
  return communicator ? message_log->channel(*communicator, address) : nullptr;
}

[[gnu::noinline]] void find_route(Route& route, const Route::Key& key, MPI_Comm communicator,
                                  MPI_Datatype datatype, MessageLog::Address address,
                                  std::unique_lock<Mutex>& lock) {
  lock.unlock();
  const TypeSignature type = signature_of(datatype);
  lock.lock();
  route = {key, channel_of(communicator, address), type};
}

[[gnu::always_inline]] inline void describe(Transfer& transfer, const Call& call,
                                            const mpi::Message& arguments, const mpi::Part& part,
                                            bool receives, std::unique_lock<Mutex>& lock) {
  const bool partitioned = call.routine.kind == MPIREQ_KIND_PARTITIONED;
  const Route::Key key{handle_bits(arguments.communicator),
                       handle_bits(part.type),
                       part.peer,
                       part.tag,
                       track::object_generation,
                       receives,
                       partitioned};
  const std::uint64_t mixed = key.communicator + key.type * 8 + key.peer * 1021ULL + key.tag;
  Route& route = routes[(mixed * 2 + receives) * runtime::golden_ratio >> 56];
  if (route.key != key) [[unlikely]] {
    find_route(route, key, arguments.communicator, part.type,
               {part.peer, part.tag, receives, partitioned}, lock);
  }
  transfer.channel = route.channel;
  transfer.payload =
      payload_of(call, route.type, partitioned ? part.count * arguments.partitions : part.count);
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
          checks::PostingOrder posted) {
  if (to && message_log->add(*to, payload, posted)) from.count += -1;
}

void narrow(const Transfer& transfer, checks::PostingOrder posted, const MPI_Status& status) {
  if (!transfer.batch || !transfer.channel->address.wildcard()) return;
  move(*transfer.batch, message_log->narrowed(*transfer.channel, status.MPI_SOURCE, status.MPI_TAG),
       transfer.payload, posted);
}

// Until its receive it stands as one of any tag, which keeps later receives from being paired.
[[gnu::noinline]] void take_probed(const mpi::Message& arguments, const MPI_Status* status) {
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
  const checks::PostingOrder posted = now();
  if (state::Batch* placeholder = message_log->add(*waiting, {}, posted)) {
    probed[handle_bits(*arguments.matched)] = {channel, placeholder, posted};
  }
}

// The message is used up whatever becomes of this receive, so nothing more is followed.
[[gnu::noinline]] void receive_probed(MPI_Message handle, const checks::Payload& payload) {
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
  if (arguments.matched) {
    return receive_probed(*arguments.matched,
                          payload_of(call, signature_of(part.type), part.count));
  }
  const bool sends = call.routine.is(trait::sends);
  state.exchange = sends && call.routine.is(trait::receives);
  std::unique_lock lock(log_mutex);
  describe(state.transfers[0], call, arguments, part, !sends, lock);
  if (state.exchange) describe(state.transfers[1], call, arguments, arguments.reply, true, lock);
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
  // One that ends in its creating call was complete at once, and can no longer be cancelled.
  if (ending == Ending::unknown && !stands && call.routine.kind == 0) doubt(state);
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
