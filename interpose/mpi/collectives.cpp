#include "interpose/mpi/collectives.hpp"

#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {
namespace {

// Blocks `first` up to `end` of one side.
struct Share {
  const Side* side = nullptr;
  int first = 0;
  int end = 0;
};

// What this rank puts in or, for a scatter, gets out. Only arguments that count here are read.
Share own_share(const Collective& call, const track::Communicator& communicator) {
  const bool in_place = call.send.buffer == MPI_IN_PLACE;
  const int rank = communicator.rank;
  const bool across = communicator.remote.size > 0;
  if (across && call.root == MPI_PROC_NULL) return {};
  switch (call.pattern) {
    case Pattern::barrier:
      return {};
    case Pattern::gather:
    case Pattern::allgather:
      if (across && call.root == MPI_ROOT) return {};
      return in_place ? Share{&call.receive, rank, rank + 1} : Share{&call.send, 0, 1};
    case Pattern::scatter:
      if (across && call.root == MPI_ROOT) return {};
      return call.receive.buffer == MPI_IN_PLACE ? Share{&call.send, rank, rank + 1}
                                                 : Share{&call.receive, 0, 1};
    case Pattern::alltoall:
      return {in_place ? &call.receive : &call.send, 0, communicator.peers().size};
    case Pattern::reduce_scatter:
      return {&call.send, 0, communicator.local.size};
    case Pattern::neighbor_alltoall:
      return {&call.send, 0, communicator.destinations};
    default:
      return {&call.send, 0, 1};
  }
}

void measure(const Share& share, state::Envelope& envelope) {
  if (!share.side) return;
  const Side& side = *share.side;
  const state::Datatype* datatype = side.types ? nullptr : datatype_of(side.type);
  if (!side.counts.data) {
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

int collective(const Routine& routine, Caller caller, const Collective& arguments,
               Forward forward) {
  const auto before = [&](Scope& scope) {
    const track::Communicator* communicator =
        describe_object(scope, state::Object::communicator, handle_bits(arguments.communicator));
    state::Envelope& envelope = scope.stats.last[0];
    // The starts of a persistent collective are not in the communicator's order.
    if (routine.persistent()) envelope.tag = state::absent;
    if (arguments.root >= 0) envelope.peer = *arguments.root;
    scope.stats.cached[0].peer = arguments.root.value_or(0);
    if (communicator) measure(own_share(arguments, *communicator), envelope);
  };
  return intercept(routine, caller, before, forward,
                   [&](Scope& scope) { posted(scope, arguments.request); });
}

}  // namespace mpireq::mpi
