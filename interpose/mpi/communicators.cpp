#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "interpose/mpi/collective_recorder.hpp"
#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/shared_handles.hpp"
#include "interpose/mpi/subscribers.hpp"
#include "interpose/mpi/world.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/arena.hpp"

namespace mpireq::mpi {
namespace {

using state::Object;
using track::Communicator;

state::Group translate(MPI_Comm communicator, decltype(real.Comm_group) get_group) {
  MPI_Group group = MPI_GROUP_NULL;
  int size = 0;
  get_group(communicator, &group);
  real.Group_size(group, &size);
  std::vector<int> ranks(size);
  std::vector<int> world_ranks(size, MPI_UNDEFINED);
  std::iota(ranks.begin(), ranks.end(), 0);
  if (MPI_Group world = world_group(); world != MPI_GROUP_NULL) {
    real.Group_translate_ranks(group, size, ranks.data(), world, world_ranks.data());
    real.Group_free(&world);
  }
  real.Group_free(&group);
  std::ranges::replace(world_ranks, MPI_UNDEFINED, format::outside);
  return track::intern_group(world_ranks);
}

void ask_topology(MPI_Comm handle, Communicator& communicator) {
  int topology = MPI_UNDEFINED;
  int count = 0;
  real.Topo_test(handle, &topology);
  if (topology == MPI_DIST_GRAPH) {
    real.Dist_graph_neighbors_count(handle, &communicator.sources, &communicator.destinations,
                                    &count);
    return;
  }
  if (topology == MPI_CART) real.Cartdim_get(handle, &count);
  if (topology == MPI_GRAPH) real.Graph_neighbors_count(handle, communicator.rank, &count);
  communicator.sources = communicator.destinations = topology == MPI_CART ? 2 * count : count;
}

// All of these calls are local.
void ask_members(MPI_Comm handle, Communicator& communicator) {
  int inter = 0;
  real.Comm_rank(handle, &communicator.rank);
  real.Comm_test_inter(handle, &inter);
  communicator.local = translate(handle, real.Comm_group);
  if (inter) communicator.remote = translate(handle, real.Comm_remote_group);
  if (inter) return;
  ask_topology(handle, communicator);
  learn_shared_handles(handle, communicator.local.size);
}

bool within_job(const state::Group& group) {
  return std::ranges::none_of(std::span(group.runs, group.run_count),
                              [](const auto& run) { return run.first < 0; });
}

std::uint64_t agreed_id(Action origin, const Derivation& arguments, const Communicator* parent,
                        int sequence, const Communicator& made) {
  if (!within_job(made.local) || !within_job(made.remote) || made.local.size == 0) return 0;
  // A sum, since the two sides of an intercommunicator see the groups the other way round.
  const std::uint64_t members = track::group_hash(made.local) + track::group_hash(made.remote);
  if (origin == Action::copy || origin == Action::part) {
    return parent && parent->id != 0 ? runtime::hash(parent->id, sequence, members) : 0;
  }
  const std::uint64_t key =
      runtime::hash(members, origin == Action::group && parent ? parent->id : 0, arguments.tag,
                    std::string_view(arguments.label ? arguments.label : ""));
  return runtime::hash(key, track::occurrence(key));
}

std::pair<Object, std::uint64_t> object_in(const Derivation& arguments) {
  if (const auto* window = arguments.window_variable) return {Object::window, handle_bits(*window)};
  if (const auto* file = arguments.file_variable) return {Object::file, handle_bits(*file)};
  const MPI_Comm* communicator = arguments.communicator_variable;
  return {Object::communicator, communicator ? handle_bits(*communicator) : 0};
}

void rename(Object object, std::uint64_t handle, const char* name) {
  Communicator* named = track::find_communicator(object, handle);
  if (named && name[0] != '\0') track::assign(named->name, name);
}

void register_derived(const Scope& scope, const Derivation& arguments, const Communicator* parent,
                      int sequence) {
  if (arguments.communicator_variable && *arguments.communicator_variable == MPI_COMM_NULL) return;
  const auto [object, handle] = object_in(arguments);
  Communicator& made = track::new_communicator();
  made.object = object;
  made.site = scope.stats.site;
  if (scope.routine.action != Action::copy) {
    ask_members(*arguments.communicator_variable, made);
  } else if (parent) {
    // Not asked: the result of MPI_Comm_idup may not be used yet.
    made.local = parent->local;
    made.remote = parent->remote;
    made.rank = parent->rank;
    made.sources = parent->sources;
    made.destinations = parent->destinations;
  }
  made.id = agreed_id(scope.routine.action, arguments, parent, sequence, made);
  // Threads may make bridges between the same groups in another order on each rank.
  made.order_unknown = (parent && parent->order_unknown) ||
                       (scope.routine.action == Action::bridge && track::header->thread_level == 3);
  const char* from = arguments.label ? arguments.label : parent ? parent->name.data() : "";
  track::assign(made.name,
                object == Object::file ? from : fmt::format("{}({})", scope.routine.name, from));
  track::register_communicator(handle, made);
}

void register_predefined(MPI_Comm handle, const char* name, int first, int size) {
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), first);
  Communicator& communicator = track::new_communicator();
  communicator.local = track::intern_group(ranks);
  communicator.rank = track::header->rank - first;
  communicator.id = runtime::hash(std::string_view(name), first);
  track::assign(communicator.name, name);
  track::register_communicator(handle_bits(handle), communicator);
}

}  // namespace

void register_predefined_communicators() {
  register_predefined(MPI_COMM_WORLD, "MPI_COMM_WORLD", 0, track::header->size);
  register_predefined(MPI_COMM_SELF, "MPI_COMM_SELF", track::header->rank, 1);
  learn_shared_handles(MPI_COMM_SELF, 1);
  MPI_Comm parent = MPI_COMM_NULL;
  real.Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) {
    Communicator& communicator = track::new_communicator();
    ask_members(parent, communicator);
    track::assign(communicator.name, "MPI_COMM_PARENT");
    track::register_communicator(handle_bits(parent), communicator);
  }
  int* bound = nullptr;
  int found = 0;
  real.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  if (found) tag_upper_bound = *bound;
  watch_for_last_callback();
}

Communicator* describe_object(Scope& scope, Object object, std::uint64_t handle) {
  Communicator* found = scope.stats.counted ? track::find_communicator(object, handle) : nullptr;
  scope.stats.cached[0].communicator = found;
  state::Envelope& envelope = scope.stats.last[0];
  envelope = {.communicator = found ? found->serial.get() : 0};
  if (found && scope.routine.is(trait::collective)) {
    envelope.tag = static_cast<std::int32_t>(++found->collectives.atomic());
    const Action action = scope.routine.action;
    const bool moves_data = action >= Action::barrier && action <= Action::neighbor_alltoall;
    if (!moves_data) record_collective(scope.stats, *found);
  }
  return found;
}

int derive(const Routine& routine, Caller caller, const Derivation& arguments, Forward forward) {
  if (current_routing != Routed::everything && !start_within_init()) return forward();
  const Communicator* parent = nullptr;
  int sequence = 0;
  const auto before = [&](Scope& scope) {
    parent = describe_object(scope, Object::communicator, handle_bits(arguments.communicator));
    sequence = scope.stats.last[0].tag;
    publish(event::Entering<Derivation>{scope.stats, arguments});
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    if (scope.stats.counted) register_derived(scope, arguments, parent, sequence);
    posted(scope, arguments.request);
  });
}

int release(const Routine& routine, Caller caller, const Derivation& arguments, Forward forward) {
  const Object object = object_in(arguments).first;
  const std::uint64_t handle = object_in(arguments).second;
  // It is forgotten only afterwards, since attribute destructors may still use it. By then another
  // thread may have been given the same handle for a new object.
  Communicator* known = track::find_communicator(object, handle);
  return intercept(
      routine, caller, arguments, forward,
      [&](Scope& scope) { describe_object(scope, object, handle); },
      [&](Scope&) {
        if (!known) return;
        track::CollectiveLog::close(*known);
        if (known->is_logged) track::LogWriter().put<track::LogEntry::forget>(known->serial.own());
        track::forget_communicator(handle, *known);
      });
}

void ObjectRecorder::on(const event::After<calls::Comm_set_name>& call) {
  rename(Object::communicator, handle_bits(call.comm), call.comm_name);
}

void ObjectRecorder::on(const event::After<calls::Win_set_name>& call) {
  rename(Object::window, handle_bits(call.win), call.win_name);
}

}  // namespace mpireq::mpi
