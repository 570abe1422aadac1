#include "interpose/mpi/messages.hpp"

#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {

void resolve_handles(track::ThreadState& thread, track::SiteStats& stats, std::size_t side,
                     MPI_Comm communicator, MPI_Datatype type, int peer) {
  track::ArgumentCache& cached = stats.cached[side];
  state::Envelope& envelope = stats.last[side];
  const std::uint32_t generation = track::object_generation;
  const bool current = cached.generation == generation;
  cached.generation = generation;
  if (!current || cached.communicator_handle != handle_bits(communicator)) {
    cached.communicator_handle = handle_bits(communicator);
    cached.communicator =
        track::find_communicator(state::Object::communicator, cached.communicator_handle);
    envelope.communicator = cached.communicator ? cached.communicator->serial.get() : 0;
  }
  if (!current || cached.datatype_handle != handle_bits(type)) {
    const state::Datatype* datatype = datatype_of(type);
    cached.datatype_handle = handle_bits(type);
    cached.datatype_size = datatype ? datatype->size : 0;
    envelope.datatype = datatype ? datatype->serial : 0;
    if (track::checking) cached.signature = signature_of(type);
  }
  cached.peer = peer;
  envelope.peer = plain_peer(peer);
  int world_rank =
      cached.communicator ? cached.communicator->world_rank(envelope.peer) : format::outside;
  // Reports leave that peer out.
  if (!stats.counted || peer == MPI_PROC_NULL) world_rank = format::proc_null;
  cached.traffic = &thread.peer(world_rank);
}

int partitioned(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    Part whole = arguments.first(routine);
    whole.count *= arguments.partitions;
    describe(scope, 0, whole, arguments.communicator);
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    track::Request* request = posted(scope, arguments.request);
    if (!request) return;
    request->extra[0] = arguments.partitions;
    request->extra[1] = 0;
  });
}

int exchange(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    const bool same_send = describe(scope, 0, arguments.send, arguments.communicator);
    const bool same_receive = describe(scope, 1, arguments.receive, arguments.communicator);
    if (same_send && same_receive) scope.profile.repeats += 1;
    count_traffic(*scope.stats.cached[0].traffic, true, scope.stats.last[0].bytes);
    count_traffic(*scope.stats.cached[1].traffic, false, 0);
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    const state::Envelope& reply = scope.stats.last[1];
    track::count_bytes(scope.profile, reply.bytes);
    track::Request* request = posted(scope, arguments.request);
    if (request && !request->has(state::flag::lacks_extra)) {
      request->extra[0] = reply.peer;
      request->extra[1] = reply.tag;
    }
  });
}

int probe(const Routine& routine, Caller caller, const Message& arguments, Forward forward) {
  return intercept(
      routine, caller, arguments, forward,
      [&](Scope& scope) { describe(scope, 0, arguments.receive, arguments.communicator); },
      [&](Scope& scope) {
        if (arguments.flag && !*arguments.flag) return scope.found_nothing();
        // A matched probe takes the message, as a receive does.
        if (arguments.message) count_traffic(*scope.stats.cached[0].traffic, false, 0);
      });
}

int matched_receive(const Routine& routine, Caller caller, const Message& arguments,
                    Forward forward) {
  const auto before = [&](Scope& scope) {
    const state::Datatype* datatype = datatype_of(arguments.receive.type);
    scope.stats.last[0] = {.datatype = datatype ? datatype->serial : 0,
                           .bytes = datatype ? arguments.receive.count * datatype->size : 0};
  };
  return intercept(routine, caller, arguments, forward, before,
                   [&](Scope& scope) { posted(scope, arguments.request); });
}

}  // namespace mpireq::mpi
