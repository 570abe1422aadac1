#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/shared_handles.hpp"
#include "interpose/mpi/subscribers.hpp"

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
    const Part& data =
        arguments.is_significant(arguments.send) ? arguments.send : arguments.receive;
    if (const state::Datatype* datatype = data.type ? datatype_of(data.type) : nullptr) {
      envelope.datatype = datatype->serial;
      envelope.bytes = std::max<MPI_Count>(data.count, 0) * datatype->size;
    }
    publish(event::Entering<Operation>{scope.stats, arguments});
    if (track::Window* window = accessed_window(scope.stats, arguments)) {
      publish(event::Accessing{scope.stats, arguments, *window, arguments.target.value_or(0)});
    }
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    if (arguments.flag && !*arguments.flag) scope.found_nothing();
    if (routine.kind == MPIREQ_KIND_RMA) learn_shared_one_sided_handles(*arguments.window);
    posted(scope, arguments.request);
  });
}

}  // namespace mpireq::mpi
