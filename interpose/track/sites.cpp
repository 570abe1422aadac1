#include "interpose/track/sites.hpp"

#include <fmt/format.h>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/modules.hpp"

namespace mpireq::track {
namespace {

InternTable<Site, 12> sites;

}  // namespace

const Site& intern_site(const Routine& routine, std::span<const state::Frame> frames,
                        bool truncated) {
  std::uint64_t key = runtime::hash(&routine);
  for (const state::Frame& frame : frames) key = runtime::hash(key, frame.module, frame.offset);
  const auto equal = [&](const Site& site) {
    return site.called == &routine &&
           std::ranges::equal(frames, std::span(site.frames, site.depth));
  };
  return *Arena::publish(&sites.intern(key, equal, [&] {
    auto* copy = arena.allocate<state::Frame>(frames.size());
    std::ranges::copy(frames, copy);
    auto* site = arena.allocate<Site>();
    assign(site->routine, routine.name);
    site->frames = Arena::publish(copy);
    site->depth = frames.size();
    site->traits = routine.traits;
    site->kind = routine.kind;
    site->truncated = truncated;
    // The C stack of a call from mpi4py only leads to its Python stack, and is no site to show.
    const Owner caller = frames.empty() ? Owner::program : owner(frames.front());
    site->internal = caller == Owner::mpi || caller == Owner::mpi4py;
    site->called = &routine;
    return site;
  }));
}

std::string locate(const state::Site& site) {
  if (site.depth == 0 || !site.frames[0].module) return "an unknown place";
  const state::Frame& frame = site.frames[0];
  std::string_view file = frame.module->path.data();
  file.remove_prefix(file.rfind('/') + 1);
  if (frame.module->function[0] != '\0') return fmt::format("{}:{}", file, frame.offset);
  return fmt::format("{}+{:#x}", file, frame.offset);
}

}  // namespace mpireq::track
