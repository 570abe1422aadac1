// All that one thread owns, so that the hot path shares nothing and takes no lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <unordered_map>

#include "interpose/runtime/function_ref.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/request.hpp"
#include "interpose/track/request_array_cache.hpp"
#include "interpose/track/shared_handle_lists.hpp"
#include "interpose/track/site_stats.hpp"
#include "interpose/track/stack_memory.hpp"

namespace mpireq::track {

struct CompletionOutputs {
  const void* handles = nullptr;
  const void* statuses = nullptr;
  const int *index = nullptr, *outcount = nullptr, *indices = nullptr;
};

struct Call : state::Call {
  ThreadState* thread = nullptr;
  // Two, so that a wait on one request does not push out a long array that is being polled.
  RequestArrayCache few, many;
  // Of a completing call, in ticks; both 0 if it was not timed.
  struct Timing {
    std::uint64_t began, ended;
  } timing{};

  // Of a completing call, for an error that MPI does not return from. No `handles` unless it takes
  // an array.
  CompletionOutputs outputs;
  const runtime::FunctionRef<void>* before_jump = nullptr;  // what a longjmp would skip

  std::uintptr_t frame() const { return busy & ~maybe_left; }  // the wrapper's
  // Null also for an index that is out of range.
  Request* awaited_request(std::size_t index) const {
    return index < awaited_count ? Entry(awaited.get()[index].request.get()).request() : nullptr;
  }
  Details* awaited_details(std::size_t index) const {
    const Request* request = awaited_request(index);
    return request ? request->details() : nullptr;
  }
  // For loops over a long array, whose records have mostly left the cache. Of the Details, the
  // first two lines are the tracker's own, and the rest the state of --check.
  [[gnu::always_inline]] void prefetch_after(std::size_t index, std::size_t lines = 7) const {
    constexpr std::size_t ahead = 6;
    if (likely(awaited_count <= ahead)) return;
    if (const Request* later = awaited_request(index + 2 * ahead)) __builtin_prefetch(later);
    if (const Details* next = awaited_details(index + ahead)) {
      for (std::size_t line = 0; line < lines; ++line)
        __builtin_prefetch(reinterpret_cast<const char*>(next) + 64 * line);
    }
  }
  const Routine& routine() const { return site_stats().routine(); }
  RequestArrayCache& cache(std::size_t count) {
    if (likely(count <= RequestArrayCache::small)) return few;
    return many;
  }
  SiteStats& site_stats() const {
    return *static_cast<SiteStats*>(const_cast<state::SiteStats*>(stats.get()));
  }
  Call* next() const { return static_cast<Call*>(const_cast<state::Call*>(inner.get())); }
};

struct Peer : state::Peer {
  Peer* older = nullptr;
};

// A run of calls, with nothing between them, that each find no active request.
struct IdleStreak {
  std::uint64_t number = 0;
  std::uint64_t last_call = 0;  // Thread::calls
  std::uint64_t last_tick = 0;
  std::uint64_t busy_ticks = 0;  // its length, less long pauses
  std::int64_t credit_ticks = 0;
};

// Polls that found nothing, and followed each other closely. Times are in ticks.
struct PollStreak {
  std::uint64_t first = 0, last = 0, count = 0;
};

class Watchpoints;

// When a thread ends, its state passes to the next new thread, with its requests and figures.
struct ThreadState : state::Thread {
  Call* first_call = nullptr;
  Relaxed<std::int64_t> balance;  // requests created here, less requests ended here
  std::uint64_t mpi_ticks = 0;
  std::uint64_t inherited_mpi_ticks = 0;  // those of the threads that had this state before
  // The last call that could block, and the clock less `mpi_ticks` at that time.
  const state::Site* last_blocking = nullptr;
  std::uint64_t work_began = 0;
  RequestPool pool;
  // The last request whose lifetime is being sampled, and the call that made it.
  const Request* sampled = nullptr;
  std::uint64_t sampled_call = 0;
  IdleStreak idle;
  PollStreak polls;         // for the event log
  Relaxed<int> log_number;  // from 1, once it has an entry in the log
  Watchpoints* watchpoints = nullptr;
  ThreadState* next = nullptr;
  StackMemory stacks;
  SharedHandleLists shared_lists;

  // For a stack that is not the recent one.
  SiteStats& find_stats(const Routine& routine, Caller caller);
  SiteStats& stats_of(const Site& site);
  // Where this thread counts what happens to a request, whoever created it.
  SiteStats& stats_of(const Request& request) {
    SiteStats& creator = request.creator();
    if (creator.thread == this) [[likely]] {
      return creator;
    }
    return stats_of(creator.where());
  }
  // Points the stats at the profile that they count in for now.
  void choose_profile(SiteStats& stats);

  Call& free_call(Caller caller, SiteStats& stats) {
    return first_call->busy.own() == 0 ? *first_call : nested_call(caller, stats);
  }
  Call* innermost_call() const;  // null outside MPI

  state::Peer& peer(int world_rank);

  // Lists that only grow, for other threads to walk. Release on adding publishes the member.
  std::atomic<SiteStats*> newest_stats{};
  std::atomic<Peer*> newest_peer{};

 private:
  Call& nested_call(Caller caller, SiteStats& stats);

  template <class Key, class Value>
  using Map = std::unordered_map<Key, Value, std::hash<Key>, std::equal_to<>,
                                 ArenaAllocator<std::pair<const Key, Value>>>;

  Map<const Site*, SiteStats*> stats_by_site_;
  Map<int, state::Peer*> peers_;
  std::array<state::Peer*, 64> recent_peers_{};
  state::Profile discarded_;
};

inline constinit thread_local ThreadState* this_thread_state = nullptr;

ThreadState& attach_thread();
inline ThreadState& current_thread_state() {
  return this_thread_state ? *this_thread_state : attach_thread();
}

// The newest; follow `next`. The list only grows.
ThreadState* all_threads();
// Null for a thread that has not called MPI.
const ThreadState* find_thread(pid_t id);
std::uint64_t live_requests();

// After any dlclose.
void notice_unloading();

// MPI_Pcontrol. A call that another thread is making meanwhile may be counted in part.
void pause_profile(bool paused);
void reset_profile();

}  // namespace mpireq::track
