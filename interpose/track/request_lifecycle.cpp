#include "interpose/track/request_lifecycle.hpp"

#include "interpose/track/events.hpp"

namespace mpireq::track {
namespace {

// When the sampled requests began, by the address of the record: the low 48 bits of the tick, and
// 16 more of the address. A collision loses the older sample.
constinit std::array<Relaxed<std::uint64_t>, 4096> start_ticks;

std::pair<Relaxed<std::uint64_t>&, std::uint16_t> start_of(const Request& request) {
  const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(&request) / sizeof request;
  return {start_ticks[number % start_ticks.size()], number / start_ticks.size()};
}

}  // namespace

void start_lifetime(ThreadState& thread, Request& request, std::uint64_t now) {
  const auto [start, tag] = start_of(request);
  start = now << 16 | tag;
  request.flags = request.flags | state::flag::sampled;
  thread.sampled = &request;
  thread.sampled_call = thread.calls;
}

void make_room(ThreadState& thread, SiteStats& stats) {
  if (has_room(thread, stats)) return;
  thread.pool.collect();
  if (stats.room == 0) {
    stats.peak_live += 1;
    stats.room = 1;
  }
  if (thread.pool.has_free()) return;
  // With one thread, this is the only way to a new peak, but for records that MPI's own once used.
  const std::uint64_t live = live_requests() + stats.counted;
  if (live > header->peak_live) header->peak_live = live;
  publish(event::NewPeak{live});
  thread.pool.add_free();
}

void retire(ThreadState& thread, Request& request) {
  SiteStats& creator = request.creator();
  if (creator.thread == &thread)
    return retire_from_own_pool(thread, request, creator, creator.counted);
  thread.balance += -creator.counted;
  request.status = state::Status::vacant;
  creator.thread->pool.hand_back(request);
}

bool defer_completion(SharedHandleList& list) {
  if (!all_threads()->next) return false;
  list.deferred += 1;
  ++list.value->deferred_completions;
  return true;
}

void apply_deferred_completions(ThreadState& thread, SharedHandleList& list) {
  SharedValue& value = *list.value;
  for (std::int64_t deferred_completions = value.deferred_completions;
       deferred_completions > 0 && list.oldest();) {
    if (!value.deferred_completions.compare_exchange_weak(deferred_completions,
                                                          deferred_completions - 1))
      continue;
    --deferred_completions;
    Request& request = *thread.shared_lists.take(list, nullptr);
    request.creator().completed += 1;
    retire(thread, request);
    list.applied += 1;
  }
}

bool has_requests(SharedValue& value) {
  return !this_thread_state || all_threads()->next ||
         this_thread_state->shared_lists.of(value).oldest();
}

void sample_lifetime(ThreadState& thread, Request& request, const Call& call) {
  const auto [place, tag] = start_of(request);
  const std::uint64_t start = place;
  if (static_cast<std::uint16_t>(start) != tag) return;
  auto [began, ended] = call.timing;
  if (began == 0) began = ended = runtime::ticks();
  const std::uint64_t start_tick =
      ended - (static_cast<std::int64_t>((ended << 16) - (start - tag)) >> 16);
  const bool waited = call.routine().is(state::trait::blocks);
  state::Profile& profile = *thread.stats_of(request).counting;
  const std::uint64_t overlap = runtime::span(start_tick, began);
  profile.samples += 1;
  profile.lifetime_ticks += runtime::span(start_tick, ended);
  profile.overlap_ticks += overlap;
  if (waited && thread.sampled == &request && thread.sampled_call + 1 == thread.calls &&
      overlap < 10 * runtime::ticks_per_microsecond) {
    profile.waited_at_once += 1;
  }
}

void drop_displaced_requests() {
  if (live_requests() == 0) return;
  for (ThreadState* thread = all_threads(); thread; thread = thread->next) {
    thread->pool.each_live([](Request& request) {
      if (request.has(state::flag::shared)) return;
      if (handle_table.find(request.handle).request() == &request) return;
      request.status = state::Status::vacant;
      if (request.creator().counted) {
        mark_incomplete("MPI reused the handle of a request that was not seen to complete");
      }
    });
  }
}

}  // namespace mpireq::track
