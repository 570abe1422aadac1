// Windows: this rank's part of each, its epochs, and how far its calls reached into each target.
#pragma once

#include <vector>

#include "interpose/track/epochs.hpp"
#include "interpose/track/objects.hpp"
#include "interpose/track/site_stats.hpp"

namespace mpireq::track {

// Only one thread writes it: that of the SiteStats in its key.
struct Reach : state::Reach, Interned {
  Reach* next = nullptr;  // of its window, or of those that are spare
};

struct Window : state::Window {
  int rank = 0;  // ours
  int ranks = 0;
  Epochs epochs;
  std::array<std::vector<int>, 2> groups;  // of the last post and start, for the event log

  InternTable<Reach, 6> reaches;
  Reach* newest_reach = nullptr;
  Relaxed<bool> is_full;  // it gets no more of them
  bool is_live = true;
};

struct TargetType {
  bool is_predefined = false;
  std::int64_t size = 0;  // 0 also if it is not known
  std::int64_t extent = 0, first_byte = 0, last_byte = 0;
};

// A site's latest accesses that differed only in their displacements. One between the lowest and
// the highest of those tells nothing new.
struct AccessCache {
  std::uint32_t generation = 0;  // of the handles
  std::uint64_t type_handle = 0;
  TargetType type;
  const Window* window = nullptr;
  int target = 0;
  std::int64_t count = 0;
  std::int64_t lowest = 0, highest = 0;
};

// Sets `object.window`.
void register_window(Communicator& object, std::int64_t size, std::int64_t unit, bool dynamic);
void attach_memory(Window& window, std::int64_t base, std::int64_t size);
// Its records last for a while, for the viewer.
void retire_window(Window& window);
std::vector<Window*> live_windows();

// An access: its displacement, and its first and last byte from there.
struct Span {
  std::int64_t displacement, first, last;
};

void add_reach(const Communicator& object, const Site& site, int target, std::uint64_t key,
               const Span& span);

// `unit` is a guess of the target's. A wrong one may hide a fault, but cannot invent one.
inline void record_reach(const Communicator& object, const SiteStats& by, int target,
                         const Span& span, std::int64_t unit) {
  const std::uint64_t key = runtime::bits(&by) * runtime::golden_ratio + target;
  Reach* reach = object.window->reaches.find(key);
  if (unlikely(!reach)) return add_reach(object, by.where(), target, key, span);
  const auto position = [&](const state::TargetByte& byte) {  // It may wrap around.
    return static_cast<std::int64_t>(runtime::bits(byte.displacement) * unit + byte.offset);
  };
  const state::TargetByte first{span.displacement, span.first};
  const state::TargetByte last{span.displacement, span.last};
  const state::TargetByte& most = reach->most_displaced;
  const bool is_lowest = position(first) < position(reach->lowest);
  const bool is_highest = position(last) > position(reach->highest);
  const bool is_most = last.displacement > most.displacement ||
                       (last.displacement == most.displacement && last.offset > most.offset);
  if (likely(!is_lowest && !is_highest && !is_most)) return;
  if (is_lowest) reach->lowest = first;
  if (is_highest) reach->highest = last;
  if (is_most) reach->most_displaced = last;
  reach->checksum = reach->digest();
}

}  // namespace mpireq::track
