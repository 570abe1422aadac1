#include "interpose/mpi/messages.hpp"

namespace mpireq::mpi {

void resolve_handles(track::Lane& lane, track::Tally& tally, std::size_t side,
                     MPI_Comm communicator, MPI_Datatype type, int peer) {
  track::Memo& memo = tally.memo[side];
  state::Envelope& envelope = tally.last[side];
  const std::uint32_t generation = track::object_generation;
  const bool current = memo.generation == generation;
  memo.generation = generation;
  if (!current || memo.communicator_handle != handle_bits(communicator)) {
    memo.communicator_handle = handle_bits(communicator);
    memo.communicator =
        track::find_communicator(state::Object::communicator, memo.communicator_handle);
    envelope.communicator = memo.communicator ? memo.communicator->serial.get() : 0;
  }
  if (!current || memo.datatype_handle != handle_bits(type)) {
    const state::Datatype* datatype = datatype_of(type);
    memo.datatype_handle = handle_bits(type);
    memo.datatype_size = datatype ? datatype->size : 0;
    envelope.datatype = datatype ? datatype->serial : 0;
  }
  memo.peer = peer;
  envelope.peer = plain_peer(peer);
  int world_rank =
      memo.communicator ? memo.communicator->world_rank(envelope.peer) : format::outside;
  // Reports leave that peer out.
  if (!tally.counted || peer == MPI_PROC_NULL) world_rank = format::proc_null;
  memo.traffic = &lane.peer(world_rank);
}

int partitioned(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    Part whole = arguments.part;
    whole.count *= arguments.partitions;
    describe(scope, 0, whole, arguments.communicator);
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    track::Request* request = posted(scope, arguments.request);
    if (!request) return;
    request->extra[0] = arguments.partitions;
    request->extra[1] = 0;
    request->ready = new std::atomic<std::uint64_t>[arguments.partitions / 64 + 1]();
  });
}

int exchange(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    const bool same_send = describe(scope, 0, arguments.part, arguments.communicator);
    const bool same_receive = describe(scope, 1, arguments.reply, arguments.communicator);
    if (same_send && same_receive) scope.profile.repeats += 1;
    count_traffic(*scope.tally.memo[0].traffic, true, scope.tally.last[0].bytes);
    count_traffic(*scope.tally.memo[1].traffic, false, 0);
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    const state::Envelope& reply = scope.tally.last[1];
    track::count_bytes(scope.profile, reply.bytes);
    if (track::Request* request = posted(scope, arguments.request)) {
      request->extra[0] = reply.peer;
      request->extra[1] = reply.tag;
    }
  });
}

int probe(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  return intercept(
      routine, caller,
      [&](Scope& scope) { describe(scope, 0, arguments.part, arguments.communicator); }, forward,
      [&](Scope& scope) {
        if (arguments.flag && !*arguments.flag) return scope.found_nothing();
        // A matched probe takes the message, as a receive does.
        if (arguments.matched) count_traffic(*scope.tally.memo[0].traffic, false, 0);
      });
}

int matched_receive(const Routine& routine, Caller caller, const Message& arguments,
                    Forward forward) {
  const auto before = [&](Scope& scope) {
    const state::Datatype* datatype = datatype_of(arguments.part.type);
    scope.tally.last[0] = {.datatype = datatype ? datatype->serial : 0,
                           .bytes = datatype ? arguments.part.count * datatype->size : 0};
  };
  return intercept(routine, caller, before, forward,
                   [&](Scope& scope) { posted(scope, arguments.request); });
}

}  // namespace mpireq::mpi
