#include "interpose/track/buffers/buffers.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/buffers/accesses.hpp"
#include "interpose/track/buffers/watchpoints.hpp"
#include "interpose/track/events.hpp"

namespace mpireq::track {
namespace {

using UseIndex = FootprintIndex<Use>;

// Steps that one operation may spend on comparing footprints.
constexpr std::int64_t comparison_budget = 1'000'000;

auto&& by_access =
    runtime::NeverDestroyed<std::array<UseIndex, 3>>().value;  // of active operations
auto&& inactive_uses =
    runtime::NeverDestroyed<UseIndex>().value;  // of inactive persistent requests
std::atomic<std::size_t> indexed;               // written with `buffer_mutex` held

struct OnWindow {
  std::uint64_t window;
  int target;
};
auto&& one_sided = runtime::NeverDestroyed<std::map<Buffers*, OnWindow>>().value;

// No use that this thread has marked lies below it.
thread_local std::uintptr_t lowest_marked = UINTPTR_MAX;

UseIndex& index_for(Access access) { return by_access[static_cast<std::size_t>(access)]; }
bool is_active(const Use& use) { return use.index && use.index != &inactive_uses; }

void move_to(UseIndex* index, Use& use) {
  const std::size_t others = indexed.load(std::memory_order_relaxed) - (use.index ? 1 : 0);
  if (use.index) std::exchange(use.index, nullptr)->erase(use.place);
  if (unlikely(use.watchpoints)) Watchpoints::forget(use);
  if (unlikely(std::exchange(use.has_interest, false))) {
    remove_interest(use.bytes, use.access == Access::writes);
  }
  if (index) index->insert(use, use.bytes, use.place);
  use.index = index;
  indexed.store(others + (index ? 1 : 0), std::memory_order_relaxed);
}

void drop_returned(const Call& call, Use& use) {
  publish(event::BufferGone{call, use});
  move_to(nullptr, use);
}

bool is_usable(Use& use) {
  if (use.bytes.abandoned()) {
    note("some buffers were not checked: their datatypes are too intricate or too large");
  }
  use.bytes.sort();
  return !use.bytes.empty();
}

void activate(const Call& call, Use& use) {
  const std::uintptr_t low = use.bytes.low();
  // A persistent request's buffer that is now beneath the call keeps its mark, and is found by it.
  if (low > call.frame()) mark_frame(call, low, use.frame);
  if (use.frame.thread != 0) lowest_marked = std::min(lowest_marked, low);
  publish(event::BufferActivated{use});
  const std::lock_guard lock(buffer_mutex);
  if (use.freed_by) return publish(event::BufferGone{call, use});
  publish(event::BufferUsed{call, use});
  move_to(&index_for(use.access), use);
  if (use.access == Access::keeps) return;
  use.has_interest = sees_accesses();
  if (use.has_interest) add_interest(use.bytes, use.access == Access::writes);
  // Even then: a compiler leaves out local variables that it takes no other thread to know.
  Watchpoints::consider(*call.thread, use);
}

// It needs `buffer_mutex` held. A buffer whose frame has returned is a finding of its own.
Use* forbidding(std::int64_t begin, std::int64_t end, bool writes) {
  Use* found = nullptr;
  const auto look_at = [&](Use& use) {
    if (use.bytes.touches(begin, end) && !use.frame.has_returned()) found = &use;
    return !found;
  };
  index_for(Access::writes).each_near(begin, end, look_at);
  if (writes && !found) index_for(Access::reads).each_near(begin, end, look_at);
  return found;
}

// Calls visit(use) on each that the release takes memory from, until it returns false.
template <class Visit>
void each_released(const Release& release, Visit visit) {
  const auto filter = [&](Use& use) {
    return !use.bytes.touches(release.begin, release.end) || visit(use);
  };
  for (UseIndex& index : by_access) index.each_near(release.begin, release.end, filter);
  if (release.for_good) inactive_uses.each_near(release.begin, release.end, filter);
}

}  // namespace

[[gnu::flatten]] const Use* find_conflict(const Call& call, const Use& use) {
  std::int64_t budget = comparison_budget;
  const Use* found = nullptr;
  const auto compare = [&](Use& other) {
    if (other.operation != use.operation && other.bytes.overlaps(use.bytes, budget)) {
      if (other.frame.has_returned()) {
        drop_returned(call, other);
      } else {
        found = &other;
      }
    }
    budget -= 100;
    return !found && budget > 0;
  };
  if (use.access == Access::keeps) return nullptr;
  index_for(Access::writes).each_near(use.bytes, compare);
  if (use.access == Access::writes && !found)
    index_for(Access::reads).each_near(use.bytes, compare);
  if (budget <= 0 && !found) {
    note("some buffers were too finely interleaved to compare, so overlaps may be missed");
  }
  return found;
}

Footprint& Buffers::add(Access access, const char* what) {
  if (count_ > further_.size()) further_.push_back(std::make_unique<Use>());
  Use& use = count_ == 0 ? first_ : *further_[count_ - 1];
  ++count_;
  use.operation = operation;
  use.what = what                       ? what
             : access == Access::reads  ? "send buffer"
             : access == Access::writes ? "receive buffer"
                                        : "buffer";
  use.access = access;
  use.frame.thread = 0;
  use.freed_by = nullptr;
  return use.bytes;
}

Use* Buffers::partition(int number) const {
  const bool known = number >= 0 && number + std::size_t{1} < count_ &&
                     operation->creator->kind == MPIREQ_KIND_PARTITIONED;
  return known ? further_[number].get() : nullptr;
}

[[gnu::flatten]] void Buffers::watch(const Call& call, bool lasts) {
  if (!call.site_stats().counted) return;
  const Routine& creator = *operation->creator;
  if (lasts) hook_releases();
  each_use([&](Use& use) {
    if (!is_usable(use)) return;
    if (!lasts) {
      const std::lock_guard lock(buffer_mutex);
      publish(event::BufferUsed{call, use});
    } else if (creator.kind != MPIREQ_KIND_PARTITIONED || use.access != Access::reads) {
      activate(call, use);
    }
  });
}

void watch_partition(const Call& call, Use& partition) {
  if (call.site_stats().counted && partition.access == Access::reads && is_usable(partition)) {
    activate(call, partition);
  }
}

void Buffers::keep(const Call& call) {
  hook_releases();
  each_use([&](Use& use) {
    if (!is_usable(use)) return;
    mark_frame(call, use.bytes.low(), use.frame);
    const std::lock_guard lock(buffer_mutex);
    move_to(&inactive_uses, use);
  });
}

[[gnu::flatten]] void Buffers::release(const Call& call, bool verify) {
  each_use([&](Use& use) {
    std::unique_lock lock(buffer_mutex);
    if (!is_active(use)) return;
    move_to(operation->creator->persistent() ? &inactive_uses : nullptr, use);
    lock.unlock();
    if (verify) publish(event::BufferCompleted{call, use});
  });
}

void release_partition(Use& partition) {
  const std::lock_guard lock(buffer_mutex);
  if (is_active(partition) && partition.access == Access::writes)
    move_to(&inactive_uses, partition);
}

[[gnu::flatten]] void Buffers::forget() {
  const std::lock_guard lock(buffer_mutex);
  if (!one_sided.empty()) one_sided.erase(this);
  clear();
}

void Buffers::clear() {
  each_use([&](Use& use) {
    if (use.index) move_to(nullptr, use);
    use.bytes.clear();
  });
  if (std::exchange(count_, 0) > 8) further_.clear();
}

void Buffers::flushed(const Call* call) {
  each_use([&](Use& use) {
    if (call && is_active(use) && use.frame.has_returned()) drop_returned(*call, use);
    if (call && is_active(use)) publish(event::BufferCompleted{*call, use});
    move_to(nullptr, use);
  });
}

void Buffers::posted_on_window(std::uint64_t window, int target) {
  const std::lock_guard lock(buffer_mutex);
  one_sided[this] = {window, target};
}

void window_completed(const Call& call, std::uint64_t window, std::optional<int> target) {
  const std::lock_guard lock(buffer_mutex);
  std::erase_if(one_sided, [&](const auto& entry) {
    const auto& [buffers, on] = entry;
    if (on.window != window || on.target != target.value_or(on.target)) return false;
    buffers->flushed(&call);
    return true;
  });
}

bool has_marked_frames() { return lowest_marked != UINTPTR_MAX; }

void check_frames(const Call& call) {
  if (lowest_marked >= call.frame() || !call.site_stats().counted) return;
  const void* stack = current_stack(call);
  const auto low = static_cast<std::int64_t>(std::exchange(lowest_marked, call.frame()));
  const std::lock_guard lock(buffer_mutex);
  for (UseIndex& index : by_access) {
    index.each_near(low, static_cast<std::int64_t>(call.frame()), [&](Use& use) {
      const bool beneath = use.bytes.low() < static_cast<std::int64_t>(call.frame());
      if (beneath && use.frame.is_this_threads() && use.frame.stack == stack) {
        drop_returned(call, use);
      }
      return true;
    });
  }
}

void Buffers::check_frames(const Call& call) {
  each_use([&](Use& use) {
    if (!use.frame.is_this_threads()) return;
    // Unless it is active, its stack may be that of a coroutine, and gone.
    const std::lock_guard lock(buffer_mutex);
    if (is_active(use) && use.frame.has_returned()) drop_returned(call, use);
  });
}

const Site* forbids_access(std::int64_t begin, std::int64_t end, bool writes) {
  if (!any_memory_in_use()) return nullptr;
  const std::lock_guard lock(buffer_mutex);
  const Use* use = forbidding(begin, end, writes);
  return use ? use->operation->site : nullptr;
}

void report_access(std::int64_t begin, std::int64_t end, bool writes, const state::Site& by) {
  const std::lock_guard lock(buffer_mutex);
  if (Use* use = forbidding(begin, end, writes)) {
    if (use->watchpoints) Watchpoints::forget(*use);
    publish(event::BufferAccessed{by, *use, writes ? "written" : "read"});
  }
}

bool any_memory_in_use() { return indexed.load(std::memory_order_relaxed) > 0; }

bool is_in_use(const Release& release) {
  const std::lock_guard lock(buffer_mutex);
  bool found = false;
  each_released(release, [&](const Use&) { return !(found = true); });
  return found;
}

void memory_released(const Release& release, const state::Site* by) {
  const std::lock_guard lock(buffer_mutex);
  each_released(release, [&](Use& use) {
    if (by && is_active(use)) publish(event::BufferReleased{*by, use});
    if (!is_active(use)) use.freed_by = by;
    move_to(nullptr, use);
    // MPI's bindings free arrays of their own, and no later start may read those.
    if (!by) use.bytes.clear();
    return true;
  });
}

}  // namespace mpireq::track
