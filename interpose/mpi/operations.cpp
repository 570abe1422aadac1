#include "interpose/mpi/operations.hpp"

#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/shared_handles.hpp"

namespace mpireq::mpi {

int operation(const Routine& routine, Caller caller, const Operation& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    using state::Object;
    if (arguments.window) describe_object(scope, Object::window, handle_bits(*arguments.window));
    if (arguments.file) describe_object(scope, Object::file, handle_bits(*arguments.file));
    if (arguments.communicator) {
      describe_object(scope, Object::communicator, handle_bits(*arguments.communicator));
    }
    state::Envelope& envelope = scope.stats.last[0];
    if (arguments.target) envelope.peer = plain_peer(*arguments.target);
    scope.stats.cached[0].peer = arguments.target.value_or(0);
    // With MPI_NO_OP the origin's arguments mean nothing.
    const Data& data = arguments.reduction == MPI_NO_OP ? arguments.result : arguments.data;
    if (const state::Datatype* datatype = data.type ? datatype_of(*data.type) : nullptr) {
      envelope.datatype = datatype->serial;
      envelope.bytes = std::max<MPI_Count>(data.count, 0) * datatype->size;
    }
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    if (arguments.flag && !*arguments.flag) scope.found_nothing();
    if (routine.kind == MPIREQ_KIND_RMA) learn_shared_one_sided_handles(*arguments.window);
    posted(scope, arguments.request);
  });
}

}  // namespace mpireq::mpi
