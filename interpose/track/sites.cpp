#include "interpose/track/sites.hpp"

#include <fmt/format.h>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t most_whole_stacks = 16'000;
constexpr std::size_t most_folded_stacks = 4'000;  // then one frame is left, which the code bounds
constexpr std::size_t folded_depth = 4;

InternTable<Site, 12> sites;
std::atomic<std::size_t> site_count;

std::size_t depth_for_new_site() {
  const std::size_t count = site_count.load(std::memory_order_relaxed);
  if (count < most_whole_stacks) return SIZE_MAX;
  return count < most_whole_stacks + most_folded_stacks ? folded_depth : 1;
}

}  // namespace

const Site& intern_site(const Routine& routine, std::span<const state::Frame> frames,
                        bool truncated, bool leads_to_python) {
  std::uint64_t key = runtime::hash(&routine, leads_to_python);
  for (const state::Frame& frame : frames) key = runtime::hash(key, frame.module, frame.offset);
  const auto equal = [&](const Site& site) {
    return site.called == &routine && site.leads_to_python == leads_to_python &&
           std::ranges::equal(frames, std::span(site.frames, site.depth));
  };
  if (const Site* known = sites.find(key, equal)) return *known;
  if (const std::size_t depth = depth_for_new_site(); frames.size() > depth) {
    note(
        "over 16,000 different call stacks were seen: later ones were folded by their innermost "
        "frames; a lower --stack-depth makes fewer");
    return intern_site(routine, frames.first(depth), true, leads_to_python);
  }
  return *Arena::publish(&sites.intern(key, equal, [&] {
    ++site_count;
    auto* copy = arena.allocate<state::Frame>(frames.size());
    std::ranges::copy(frames, copy);
    auto* site = arena.allocate<Site>();
    assign(site->routine, routine.name);
    site->frames = Arena::publish(copy);
    site->depth = frames.size();
    site->traits = routine.traits % trait::essential;
    site->kind = routine.kind;
    site->truncated = truncated;
    const Owner caller = frames.empty() ? Owner::program : owner(frames.front());
    site->internal = caller == Owner::mpi || caller == Owner::mpi4py || leads_to_python;
    site->leads_to_python = leads_to_python;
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
