#include "interpose/mpi/routing.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "interpose/mpi/intercept.hpp"
#include "interpose/mpi/tools.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/callers.hpp"
#include "interpose/track/objects.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::mpi {
namespace {

using front::profiling;
using front::standard;

struct Route {
  std::atomic<void*>* jump;
  const Binding* binding;
  void* past;
};

auto&& routes = runtime::NeverDestroyed<std::vector<Route>>().value;
std::string_view bypassing_tool;

// A file that calls MPI_X as well as defining it is the program, with a wrapper built in.
bool is_other_tool(const Tool* tool, std::string_view routine) {
  return tool && !tool->image.name().empty() && !tool->imports.contains(routine);
}

// Or shows the program that their buffers are free.
bool may_end_requests(const Routine& routine) {
  return routine.is(trait::takes_requests | trait::flushes);
}

Routed first_stage_of(const Routine& routine) {
  // The program may hold tokens for ever.
  if (track::checking && routine.is(trait::takes_requests)) return Routed::nothing;
  if (routine.is(trait::lifecycle)) return Routed::lifecycle;
  return routine.action >= Action::copy ? Routed::communicators : Routed::everything;
}

bool is_wanted(const Binding& binding, Routed routed) {
  const Routine& routine = *binding.routine;
  const bool needs_mpi = !routine.is(trait::anytime) && (!routine.is(trait::reads_clock) ||
                                                         runtime::mpi_behaviour.clock_needs_init);
  if (routed == Routed::closed && needs_mpi) return true;
  return binding.has_work && routed >= first_stage_of(routine);
}

// By either name, and by any file but MPI's own.
bool is_imported(std::string_view profiling_name) {
  return std::ranges::any_of(runtime::Image::all(), [&](const runtime::Image& image) {
    return !image.contains(runtime::bits(track::mpi_library_address)) &&
           (image.imports(profiling_name) || image.imports(profiling_name.substr(1)));
  });
}

void prepare_route(const Binding& binding, std::atomic<void*>* jumps, void* const* next,
                   Tools& tools) {
  const auto take = [&](front::Name name) {
    routes.push_back({&jumps[name], &binding, next[name]});
    *binding.real = next[name];
  };
  const char* routine = binding.routine->name;
  const Tool* before = tools.at(dlsym(RTLD_DEFAULT, routine));
  const Tool* after = tools.at(next[standard]);
  const auto goes_first = [&](const Tool* tool, void* definition) {
    if (is_other_tool(tool, routine)) track::add_tool_wrapper(routine, tool->image, definition);
  };
  goes_first(before, dlsym(RTLD_DEFAULT, routine));
  if (is_other_tool(before, routine) && !before->calls_us && before->imports.contains("dlopen")) {
    bypassing_tool = before->image.name();
  }

  if (!after || after == tools.at(next[profiling])) {
    take(standard);
    take(profiling);
  } else if (after->calls_us) {  // It goes first, and we catch its PMPI_X.
    goes_first(after, next[standard]);
    jumps[standard] = next[standard];
    take(profiling);
  } else {  // It would pass us by, so we go first.
    take(standard);
  }
}

}  // namespace

void prepare_routes(const front::Front& front) {
  Tools tools(front);
  for (const Binding& binding : bindings) {
    if (!binding.routine || !front.next[binding.routine->number][profiling]) continue;
    const std::size_t number = binding.routine->number;
    prepare_route(binding, front.jumps[number], front.next[number], tools);
  }
  track::profiling_caller = front.profiling_caller;
}

void mark_unseen_calls(const front::Front& front) {
  if (!bypassing_tool.empty()) {
    track::mark_incomplete(fmt::format(
        "{} may call MPI directly and bypass mpireq; put libmpireq.so before it in LD_PRELOAD",
        bypassing_tool));
  }
  for (const char* name : unknown_routines) {
    if (!dlsym(front.library, name) || !is_imported(name)) continue;
    track::mark_incomplete(
        fmt::format("the program may call {}, which mpireq does not know", name + 1));
  }
  dlerror();
}

void before_unwrapped_call(std::size_t number, const char* name) {
  const Routine& routine = format::routines[number];
  const runtime::ErrnoAndCancelGuard guard;
  guarded([&] {
    // By its profiling name, after another tool that we go before.
    const bool has_wrapper = std::ranges::count(bindings, &routine, &Binding::routine) != 0;
    const auto binding = std::ranges::find(bindings, &routine, &Binding::routine);
    if (!has_wrapper || binding->changes_handles) track::misses_handles = true;
    if (!routine.is(trait::essential)) return;
    const auto text =
        has_wrapper
            ? fmt::format("{} was called past mpireq, to make room for another tool", name)
            : fmt::format("the back end does not wrap {}; build mpireq with this MPI's mpicc",
                          name);
    if (!track::header) return runtime::say_once_per_host("unwrapped", text);
    if (track::header->pid != getpid()) return;
    const bool harmless = !has_wrapper && !may_end_requests(routine);
    track::mark_incomplete(text,
                           harmless ? state::unseen::other_calls : state::unseen::completions);
  });
}

void route(Routed routed) {
  current_routing = routed = track::gave_up ? std::min(routed, Routed::lifecycle) : routed;
  track::handles_changed();  // so that every call is checked anew
  for (const auto& [jump, binding, past] : routes) {
    void* wrapper = track::checking || track::logging || sees_every_call || routed == Routed::closed
                        ? binding->general
                        : binding->at_default_level;
    // Release: a thread that jumps to a wrapper sees the state that it needs.
    jump->store(is_wanted(*binding, routed) ? wrapper : past, std::memory_order_release);
  }
}

bool takes_every_handle(const front::Front& front) {
  const auto is_missed = [&](const Routine& routine) {
    return may_end_requests(routine) && front.next[routine.number][profiling] &&
           std::ranges::count(routes, &front.jumps[routine.number][profiling], &Route::jump) == 0;
  };
  const bool has_unknown = std::ranges::any_of(unknown_routines, find_routine);
  dlerror();
  return !has_unknown && std::ranges::none_of(format::routines, is_missed);
}

}  // namespace mpireq::mpi

[[gnu::noinline]] void mpireq::track::give_up(const std::exception& error) noexcept {
  if (gave_up.atomic().exchange(true)) return;
  route(mpi::Routed::lifecycle);
  runtime::say("tracking stopped after a fault in mpireq (", error.what(), "); the job runs on");
  if (!track::header) return;
  track::header->incomplete = state::unseen::completions;
  try {
    track::mark_incomplete(
        fmt::format("tracking stopped after a fault in mpireq ({})", error.what()));
  } catch (const std::exception&) {  // Out of memory even for that: the job still runs on.
  }
}
