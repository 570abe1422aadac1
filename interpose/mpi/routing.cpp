#include "interpose/mpi/routing.hpp"

#include <fmt/format.h>

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpose/runtime/image.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::mpi {
namespace {

using front::profiling;
using front::standard;
using runtime::Image;

struct Route {
  std::atomic<void*>* jump;
  void* wrapper;
  void* past;
  bool lifecycle;
};

std::vector<Route>& routes = *new std::vector<Route>;
std::atomic<bool> given_up;

bool calls_pmpi(const Image& tool) {
  bool found = false;
  tool.each_import([&](const Image::Import& import) { found |= import.name.starts_with("PMPI_"); });
  return found;
}

// A program may test a weak symbol to learn whether its MPI has a routine, as mpi4py does. The
// front exports every routine of every MPI, so those answers must be put right.
void withdraw_absent_routines(const front::Front& front) {
  std::unordered_set<std::string_view> absent;
  for (std::size_t routine = 0; routine < front.count; ++routine) {
    if (!front.next[routine][standard]) absent.insert(front.names[routine] + 1);
    if (!front.next[routine][profiling]) absent.insert(front.names[routine]);
  }
  const auto own = Image::containing(front.jumps);
  for (const Image& image : Image::all()) {
    image.each_import([&](const Image::Import& import) {
      if (import.weak && own && own->contains(reinterpret_cast<std::uintptr_t>(*import.place)) &&
          absent.contains(import.name)) {
        image.redirect(import, nullptr);
      }
    });
  }
}

}  // namespace

void prepare_routes(const front::Front& front) {
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (std::size_t routine = 0; routine < front.count; ++routine) {
    index_of[front.names[routine]] = routine;
  }
  const auto library = Image::containing(track::mpi_library_address);
  std::unordered_map<std::uintptr_t, bool> cooperates;  // by a neighbouring tool's address

  for (const Binding& binding : bindings) {
    const std::size_t routine = index_of.at(binding.name);
    void* const* next = front.next[routine];
    if (!next[profiling]) continue;
    const auto take = [&](front::Name name) {
      routes.push_back(
          {&front.jumps[routine][name], binding.wrapper, next[name], binding.lifecycle});
      *binding.real = next[name];
    };
    const auto owner = reinterpret_cast<std::uintptr_t>(next[standard]);
    const auto tool =
        library && library->contains(owner) ? std::nullopt : Image::containing(next[standard]);
    if (tool && !cooperates.contains(tool->begin())) cooperates[tool->begin()] = calls_pmpi(*tool);
    // Where another tool has MPI_X, it goes first and we catch its PMPI_X. If it finds MPI through
    // dlsym instead, it would pass us by, so then we go first.
    if (!tool || !cooperates[tool->begin()]) take(standard);
    if (!tool || cooperates[tool->begin()]) take(profiling);
  }
  withdraw_absent_routines(front);
}

void route(Routed routed) {
  for (const Route& each : routes) {
    const bool wrapped =
        each.lifecycle ? routed != Routed::nothing : routed == Routed::everything && !given_up;
    // Release: a thread that jumps to a wrapper sees the state that it needs.
    each.jump->store(wrapped ? each.wrapper : each.past, std::memory_order_release);
  }
}

void give_up(const std::exception& error) noexcept {
  if (given_up.exchange(true)) return;
  route(Routed::lifecycle);
  if (track::header) track::header->incomplete = 1;
  try {
    const auto text = fmt::format("tracking stopped after a fault in mpireq ({})", error.what());
    runtime::say(text + "; the job runs on");
    if (track::header) track::admit_blindness(text);
  } catch (const std::exception&) {  // Out of memory even for that: the job still runs on.
  }
}

bool gave_up() { return given_up; }

}  // namespace mpireq::mpi
