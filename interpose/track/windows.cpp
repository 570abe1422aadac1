#include "interpose/track/windows.hpp"

#include <fmt/format.h>

#include <mutex>

#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

// The viewer needs the records of freed windows too. A fault mostly shows in the first ones that a
// line makes, or else ends the job, so the first and the latest are kept.
constexpr std::size_t first_windows_of_a_site = 16;
constexpr std::size_t most_first_windows = 1'024;
constexpr std::size_t most_latest_windows = 256;
constexpr std::size_t most_reaches = 65'536;
constexpr std::size_t reaches_in_a_chunk = 32;

struct WindowPool {
  runtime::Mutex mutex;  // for all of this, and for each window's list of reaches
  std::vector<Window*> all;
  std::vector<Window*> first, latest;  // that were freed, the oldest first
  Reach* spare = nullptr;
  std::size_t reach_count = 0;

  void drop_reaches(Window& window) {
    if (!window.newest_reach) return;
    note("rma-range did not check every window: the records of some freed ones were used again");
    while (Reach* reach = window.newest_reach) {
      reach->window = 0;
      window.newest_reach = std::exchange(reach->next, std::exchange(spare, reach));
    }
  }

  Window& take_window() {
    if (latest.size() < most_latest_windows) {
      return *all.emplace_back(Arena::publish(arena.allocate<Window>()));
    }
    Window* oldest = latest.front();
    latest.erase(latest.begin());
    drop_reaches(*oldest);
    return *new (oldest) Window();
  }

  // Null at the limit.
  Reach* take_reach() {
    if (!spare && reach_count < most_reaches) {
      Reach* chunk = Arena::publish(arena.allocate<Reach>(reaches_in_a_chunk));
      for (Reach& each : std::span(chunk, reaches_in_a_chunk)) {
        each.next = std::exchange(spare, &each);
      }
      reach_count += reaches_in_a_chunk;
    }
    for (const auto* retired : {&latest, &first}) {
      for (auto each = retired->begin(); !spare && each != retired->end(); ++each) {
        drop_reaches(**each);
      }
    }
    return spare ? new (std::exchange(spare, spare->next)) Reach() : nullptr;
  }
};

auto&& window_pool = runtime::NeverDestroyed<WindowPool>().value;

}  // namespace

void register_window(Communicator& object, std::int64_t size, std::int64_t unit, bool dynamic) {
  const std::lock_guard lock(window_pool.mutex);
  Window& window = window_pool.take_window();
  static_cast<state::Window&>(window) = {object.id, object.site, 0, size, unit, dynamic, 0};
  window.checksum = window.digest();
  window.rank = object.rank;
  window.ranks = object.local.size;
  window.is_full = object.id == 0;
  window.epochs.locks.reset(window.ranks);
  object.window = &window;
}

void attach_memory(Window& window, std::int64_t base, std::int64_t size) {
  const std::lock_guard lock(window_pool.mutex);
  if (!window.dynamic || size <= 0 || base < 0) return;
  const std::int64_t end = base + std::min(size, INT64_MAX - base);
  const std::int64_t old_end = window.base + window.size;
  window.base = window.size == 0 ? base : std::min(base, window.base);
  window.size = std::max(end, old_end) - window.base;
  window.checksum = window.digest();
}

void retire_window(Window& window) {
  const std::lock_guard lock(window_pool.mutex);
  if (!std::exchange(window.is_live, false)) return;
  window.epochs.locks.reset(0);
  window.epochs.in_start_group.reset(0);
  for (auto& group : window.groups) std::vector<int>().swap(group);
  const bool is_first = window_pool.first.size() < most_first_windows &&
                        occurrence(runtime::hash(window.site)) < first_windows_of_a_site;
  (is_first ? window_pool.first : window_pool.latest).push_back(&window);
}

std::vector<Window*> live_windows() {
  const std::lock_guard lock(window_pool.mutex);
  std::vector<Window*> live = window_pool.all;
  std::erase_if(live, [](const Window* window) { return !window->is_live; });
  return live;
}

void add_reach(const Communicator& object, const Site& site, int target, std::uint64_t key,
               const Span& span) {
  Window& window = *object.window;
  if (window.is_full) return;
  const std::lock_guard lock(window_pool.mutex);
  Reach* reach = window_pool.take_reach();
  if (!reach) {
    window.is_full = true;
    return note(fmt::format(
        "rma-range did not check every access: the limit of {} pairs of a call site and a target "
        "was reached",
        most_reaches));
  }
  const state::TargetByte last{span.displacement, span.last};
  static_cast<state::Reach&>(*reach) = {
      window.id, &site, {span.displacement, span.first}, last, last, object.world_rank(target), 0};
  reach->checksum = reach->digest();
  reach->next = std::exchange(window.newest_reach, reach);
  window.reaches.intern(key, [&] { return reach; });
}

}  // namespace mpireq::track
