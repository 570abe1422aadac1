#include "interpose/mpi/collectives.hpp"

#include "interpose/mpi/subscribers.hpp"

namespace mpireq::mpi {
namespace {

// Blocks `first` up to `end` of one side.
struct Share {
  const Side* side = nullptr;
  int first = 0;
  int end = 0;
};

// What this rank puts in or, for a scatter, gets out. Only significant arguments are read.
Share own_share(Action action, const Collective& call, const track::Communicator& communicator) {
  const int rank = communicator.rank;
  const bool across = communicator.remote.size > 0;
  const auto one_block = [&](const Side& own, const Side& all) {
    if (call.is_significant(own, rank, across)) return Share{&own, 0, 1};
    return across ? Share{} : Share{&all, rank, rank + 1};  // in place
  };
  if (across && call.root == MPI_PROC_NULL) return {};
  switch (action) {
    case Action::barrier:
      return {};
    case Action::gather:
    case Action::allgather:
      return one_block(call.send, call.receive);
    case Action::scatter:
      return one_block(call.receive, call.send);
    case Action::alltoall:
      return {call.is_significant(call.send, rank, across) ? &call.send : &call.receive, 0,
              communicator.peers().size};
    case Action::reduce_scatter:
      return {&call.receive, 0, communicator.local.size};
    case Action::neighbor_alltoall:
      return {&call.send, 0, communicator.destinations};
    default:
      return {&call.send, 0, 1};
  }
}

void measure(const Share& share, state::Envelope& envelope) {
  if (!share.side) return;
  const Side& side = *share.side;
  const state::Datatype* datatype = side.types ? nullptr : datatype_of(side.type);
  if (side.counts.width == 0) {
    const auto count = std::max<MPI_Count>(side.count, 0) * (share.end - share.first);
    if (datatype) envelope.bytes = count * datatype->size;
  }
  for (int block = share.first; side.counts.data && block < share.end; ++block) {
    if (side.counts[block] <= 0) continue;
    if (side.types) datatype = datatype_of(side.types[block]);
    if (datatype) envelope.bytes += side.counts[block] * datatype->size;
  }
  if (datatype) envelope.datatype = datatype->serial;
}

}  // namespace

[[gnu::noinline]] void enter_collective(Scope& scope, const Collective& arguments) {
  const Routine& routine = scope.routine;
  track::Communicator* communicator =
      describe_object(scope, state::Object::communicator, handle_bits(arguments.communicator));
  state::Envelope& envelope = scope.stats.last[0];
  // The starts of a persistent collective are not in the communicator's order.
  if (routine.persistent()) envelope.tag = state::absent;
  if (arguments.root >= 0) envelope.peer = *arguments.root;
  scope.stats.cached[0].peer = arguments.root.value_or(0);
  publish(event::Entering<Collective>{scope.stats, arguments});
  record_collective(scope.stats, communicator, arguments);
  if (communicator) measure(own_share(routine.action, arguments, *communicator), envelope);
}

int collective(const Routine& routine, Caller caller, const Collective& arguments,
               Forward forward) {
  const auto before = [&](Scope& scope) { enter_collective(scope, arguments); };
  return intercept(routine, caller, arguments, forward, before,
                   [&](Scope& scope) { posted(scope, arguments.request); });
}

}  // namespace mpireq::mpi
