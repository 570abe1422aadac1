#include "interpose/check_mode/buffers.hpp"

#include <algorithm>
#include <utility>

#include "interpose/check_mode/buffer_findings.hpp"
#include "interpose/check_mode/contents.hpp"
#include "interpose/check_mode/releases.hpp"
#include "interpose/check_mode/request.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::check_mode {
namespace {

// Steps that one operation may spend on comparing footprints.
constexpr std::int64_t comparison_budget = 1'000'000;

auto&& by_access =
    runtime::NeverDestroyed<std::array<UseIndex, 3>>().value;  // of active operations
auto&& inactive_uses =
    runtime::NeverDestroyed<UseIndex>().value;  // of inactive persistent requests
std::atomic<std::size_t> indexed;               // written with `mutex` held

struct OnWindow {
  MPI_Win window;
  int target;
};
auto&& one_sided = runtime::NeverDestroyed<std::map<Request*, OnWindow>>().value;

// No use that this thread has marked lies below it.
thread_local std::uintptr_t lowest_marked = UINTPTR_MAX;

UseIndex& index_for(Access access) { return by_access[static_cast<std::size_t>(access)]; }
bool is_active(const Use& use) { return use.index && use.index != &inactive_uses; }

void move_to(UseIndex* index, Use& use) {
  const std::size_t others = indexed.load(std::memory_order_relaxed) - (use.index ? 1 : 0);
  if (use.index) std::exchange(use.index, nullptr)->erase(use.place);
  if (index) index->insert(use, use.bytes, use.place);
  use.index = index;
  indexed.store(others + (index ? 1 : 0), std::memory_order_relaxed);
}

void drop_returned(const Call& call, Use& use) {
  diagnose_returned(call, use);
  move_to(nullptr, use);
}

void check_overlap(const Call& call, const Use& use) {
  std::int64_t budget = comparison_budget;
  bool found = false;
  const auto compare = [&](Use& other) {
    if (other.request != use.request && other.bytes.overlaps(use.bytes, budget)) {
      found = !other.frame.is_this_threads() || !other.frame.overwritten();
      found ? diagnose_overlap(call, use, other) : drop_returned(call, other);
    }
    budget -= 100;
    return !found && budget > 0;
  };
  if (use.access == Access::keeps) return;
  index_for(Access::writes).each_near(use.bytes, compare);
  if (use.access == Access::writes && !found) {
    index_for(Access::reads).each_near(use.bytes, compare);
  }
  if (budget <= 0 && !found) {
    track::note("some buffers were too finely interleaved to compare, so overlaps may be missed");
  }
}

bool is_usable(Use& use) {
  if (use.bytes.abandoned()) {
    track::note("some buffers were not checked: their datatypes are too intricate or too large");
  }
  use.bytes.sort();
  return !use.bytes.empty();
}

void activate(const Call& call, Use& use) {
  const std::uintptr_t low = use.bytes.low();
  // A persistent request's buffer that is now beneath the call keeps its mark, and is found by it.
  if (low > call.frame) mark_frame(call, low, use.frame);
  if (use.frame.thread != 0) lowest_marked = std::min(lowest_marked, low);
  use.sum = use.access == Access::reads ? checksum(use.bytes) : std::nullopt;
  const std::lock_guard lock(mutex);
  if (use.freed_by) return diagnose_freed_before_start(call, use);
  check_overlap(call, use);
  move_to(&index_for(use.access), use);
}

void verify_contents(const Call& call, const Use& use) {
  if (!use.sum) return;
  const auto now = checksum(use.bytes);
  if (now && now != use.sum) diagnose_modified(call, use);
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

Footprint& Buffers::add(Request& request, Access access, const char* what) {
  if (count_ == uses_.size()) uses_.push_back(std::make_unique<Use>());
  Use& use = *uses_[count_++];
  use.request = &request;
  use.what = what                       ? what
             : access == Access::reads  ? "send buffer"
             : access == Access::writes ? "receive buffer"
                                        : "buffer";
  use.access = access;
  use.frame.thread = 0;
  use.freed_by = nullptr;
  return use.bytes;
}

void Buffers::clear() {
  for (const auto& use : uses()) use->bytes.clear();
  if (std::exchange(count_, 0) > 8) uses_.clear();
}

Use* Buffers::partition(int number) const {
  const bool known = number >= 0 && number + std::size_t{1} < count_ &&
                     uses_[0]->request->creator->kind == MPIREQ_KIND_PARTITIONED;
  return known ? uses_[number + 1].get() : nullptr;
}

void watch_buffers(const Call& call, Request& request) {
  if (!call.stats) return;
  const Routine& creator = *request.creator;
  if (creator.kind != 0) hook_releases(call);
  for (const auto& use : request.buffers.uses()) {
    if (!is_usable(*use)) continue;
    if (creator.kind == 0) {
      const std::lock_guard lock(mutex);
      check_overlap(call, *use);
    } else if (creator.kind != MPIREQ_KIND_PARTITIONED || use->access != Access::reads) {
      activate(call, *use);
    }
  }
}

void watch_partition(const Call& call, Use& partition) {
  if (call.stats && partition.access == Access::reads && is_usable(partition)) {
    activate(call, partition);
  }
}

void keep_buffers(const Call& call, Request& request) {
  hook_releases(call);
  for (const auto& use : request.buffers.uses()) {
    if (!is_usable(*use)) continue;
    mark_frame(call, use->bytes.low(), use->frame);
    const std::lock_guard lock(mutex);
    move_to(&inactive_uses, *use);
  }
}

void release_buffers(const Call& call, Request& request, bool verify) {
  for (const auto& use : request.buffers.uses()) {
    std::unique_lock lock(mutex);
    if (!is_active(*use)) continue;
    move_to(request.creator->persistent() ? &inactive_uses : nullptr, *use);
    lock.unlock();
    if (verify) verify_contents(call, *use);
  }
}

void release_partition(Use& partition) {
  const std::lock_guard lock(mutex);
  if (is_active(partition) && partition.access == Access::writes)
    move_to(&inactive_uses, partition);
}

void forget_buffers(Request& request) {
  for (const auto& use : request.buffers.uses()) {
    if (use->index) move_to(nullptr, *use);
  }
  if (request.creator->kind == MPIREQ_KIND_RMA) one_sided.erase(&request);
  request.buffers.clear();
}

void posted_on_window(Request& request, MPI_Win window, int target) {
  const std::lock_guard lock(mutex);
  one_sided[&request] = {window, target};
}

void window_completed(const Call& call, MPI_Win window, std::optional<int> target) {
  const std::lock_guard lock(mutex);
  std::erase_if(one_sided, [&](const auto& entry) {
    const auto& [request, on] = entry;
    if (on.window != window || on.target != target.value_or(on.target)) return false;
    for (const auto& use : request->buffers.uses()) {
      if (is_active(*use)) verify_contents(call, *use);
      move_to(nullptr, *use);
    }
    return true;
  });
}

void check_frames(const Call& call) {
  if (!call.stats || lowest_marked >= call.frame) return;
  const void* stack = current_stack(call);
  const auto low = static_cast<std::int64_t>(std::exchange(lowest_marked, call.frame));
  const std::lock_guard lock(mutex);
  for (UseIndex& index : by_access) {
    index.each_near(low, static_cast<std::int64_t>(call.frame), [&](Use& use) {
      const bool beneath = use.bytes.low() < static_cast<std::int64_t>(call.frame);
      if (beneath && use.frame.is_this_threads() && use.frame.stack == stack) {
        drop_returned(call, use);
      }
      return true;
    });
  }
}

void check_frames(const Call& call, const Request& request) {
  for (const auto& use : request.buffers.uses()) {
    if (!request.active || !use->frame.is_this_threads() || !use->frame.overwritten()) continue;
    const std::lock_guard lock(mutex);
    if (is_active(*use)) drop_returned(call, *use);
  }
}

bool any_memory_in_use() { return indexed.load(std::memory_order_relaxed) > 0; }

bool is_in_use(const Release& release) {
  const std::lock_guard lock(mutex);
  bool found = false;
  each_released(release, [&](const Use&) { return !(found = true); });
  return found;
}

void memory_released(const Release& release, const state::Site* by) {
  const std::lock_guard lock(mutex);
  each_released(release, [&](Use& use) {
    if (by && is_active(use)) diagnose_freed(*by, use);
    if (!is_active(use)) use.freed_by = by;
    move_to(nullptr, use);
    // MPI's bindings free arrays of their own, and no later start may read those.
    if (!by) use.bytes.clear();
    return true;
  });
}

}  // namespace mpireq::check_mode
