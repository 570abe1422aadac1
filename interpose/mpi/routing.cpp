#include "interpose/mpi/routing.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "interpose/mpi/intercept.hpp"
#include "interpose/mpi/tools.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/callers.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::mpi {
namespace {

using front::profiling;
using front::standard;

struct Route {
  std::atomic<void*>* jump;
  void* wrapper;
  void* past;
  Routed from;
  void** real;
};

auto&& routes = runtime::NeverDestroyed<std::vector<Route>>().value;
std::string_view bypassing_tool;

// A file that calls MPI_X as well as defining it is the program, with a wrapper built in.
bool is_other_tool(const Tool* tool, std::string_view routine) {
  return tool && !tool->image.name().empty() && !tool->imports.contains(routine);
}

bool ends_requests(std::string_view profiling_name) {
  return std::ranges::count(routines_that_end_requests, profiling_name) != 0;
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
    routes.push_back({&jumps[name], binding.wrapper, next[name], binding.from, binding.real});
    *binding.real = next[name];
  };
  const char* routine = binding.name + 1;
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
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (std::size_t routine = 0; routine < front.count; ++routine) {
    index_of[front.names[routine]] = routine;
  }
  Tools tools(front);
  for (const Binding& binding : bindings) {
    const std::size_t routine = index_of.at(binding.name);
    if (!front.next[routine][profiling]) continue;
    prepare_route(binding, front.jumps[routine], front.next[routine], tools);
  }
  track::profiling_caller = front.profiling_caller;
}

void mark_unseen_calls(const front::Front& front) {
  if (!bypassing_tool.empty()) {
    track::mark_incomplete(fmt::format(
        "{} may call MPI past mpireq; put libmpireq.so before it in LD_PRELOAD", bypassing_tool));
  }
  for (const char* name : unwrapped_routines) {
    if (!dlsym(front.library, name) || !is_imported(name)) continue;
    track::mark_incomplete(
        fmt::format("the program may call {}, which mpireq does not know", name + 1));
  }
  dlerror();
}

void before_unwrapped_call(const char* name) {
  const runtime::ErrnoAndCancelGuard guard;
  guarded([&] {
    const bool has_wrapper = std::ranges::any_of(
        bindings, [&](const Binding& binding) { return std::string_view(name) == binding.name; });
    const auto text =
        has_wrapper
            ? fmt::format("{} was called past mpireq, to make room for another tool", name)
            : fmt::format("the back end does not wrap {}; build mpireq with this MPI's mpicc",
                          name);
    if (!track::header) return runtime::say_once_per_host("unwrapped", text);
    if (track::header->pid != getpid()) return;
    const bool harmless =
        !has_wrapper && !ends_requests(name[0] == 'P' ? name : 'P' + std::string(name));
    track::mark_incomplete(text,
                           harmless ? state::unseen::other_calls : state::unseen::completions);
  });
}

void route(Routed routed) {
  if (gave_up) routed = std::min(routed, Routed::lifecycle);
  for (const Route& each : routes) {
    const bool wrapped = routed >= each.from;
    // Release: a thread that jumps to a wrapper sees the state that it needs.
    each.jump->store(wrapped ? each.wrapper : each.past, std::memory_order_release);
  }
}

void never_route_past(void** entry) {
  for (Route& each : routes) {
    if (each.real == entry) each.past = *entry;
  }
}

bool takes_every_handle(const front::Front& front) {
  for (std::size_t routine = 0; routine < front.count; ++routine) {
    const std::atomic<void*>* jump = &front.jumps[routine][profiling];
    if (front.next[routine][profiling] && ends_requests(front.names[routine]) &&
        std::ranges::find(routes, jump, &Route::jump) == routes.end()) {
      return false;
    }
  }
  return true;
}

void give_up(const std::exception& error) noexcept {
  if (gave_up.atomic().exchange(true)) return;
  route(Routed::lifecycle);
  runtime::say("tracking stopped after a fault in mpireq (", error.what(), "); the job runs on");
  if (!track::header) return;
  track::header->incomplete = state::unseen::completions;
  try {
    track::mark_incomplete(
        fmt::format("tracking stopped after a fault in mpireq ({})", error.what()));
  } catch (const std::exception&) {  // Out of memory even for that: the job still runs on.
  }
}

}  // namespace mpireq::mpi
