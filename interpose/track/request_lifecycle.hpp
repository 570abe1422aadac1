// The life of a request in the tracker: created, started, completed, freed.
#pragma once

#include "interpose/track/handle_table.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {

// Whether the site can be given one more record with no further ado; make_room() sees to that.
inline bool has_room(const ThreadState& thread, const SiteStats& stats) {
  return likely(thread.pool.has_free()) && likely(stats.room > 0);
}
void make_room(ThreadState& thread, SiteStats& stats);

// `now` is 0 unless the creating or starting call was timed, which makes this one a sample.
void start_lifetime(ThreadState& thread, Request& request, std::uint64_t now);
inline void set_start_time(ThreadState& thread, Request& request, std::uint64_t now) {
  if (now != 0) start_lifetime(thread, request, now);
}

// A record for the request that the site's last call made. It is not yet live. Needs room.
inline Request& new_record(ThreadState& thread, SiteStats& stats, std::uint64_t handle,
                           std::uint16_t flags) {
  Request& request = thread.pool.take();
  request.stats = &stats;
  request.envelope = stats.last[0];
  stats.created += 1;
  stats.room -= 1;
  thread.balance += stats.counted;
  request.handle = handle;
  request.flags = flags;
  return request;
}

// Release on both: a thread that finds the record, by a new slot or an old one, sees it whole.
inline void enter(Request& request, HandleTable::Slot& slot, state::Status status) {
  request.status.atomic().store(status, std::memory_order_release);
  slot.store(Entry(&request), std::memory_order_release);
}

// These two need room.
inline Request& enter_own(ThreadState& thread, SiteStats& stats, std::uint64_t handle,
                          HandleTable::Slot& slot, state::Status status, std::uint16_t flags = 0) {
  Request& request = new_record(thread, stats, handle, flags);
  request.next = nullptr;
  request.link = stats.cached[0].traffic;
  request.polls = 0;
  enter(request, slot, status);
  return request;
}
inline Request& enter_shared(ThreadState& thread, SiteStats& stats, SharedHandleList& list,
                             const void* variable) {
  Request& request =
      new_record(thread, stats, list.handle,
                 state::flag::shared | state::flag::complete | state::flag::lacks_extra);
  thread.shared_lists.add(list, request, variable);
  request.status = state::Status::active;
  return request;
}

// A thread cannot reach into another's list. It defers the completion, and the next thread to
// create such a request applies it to its own oldest.
bool defer_completion(SharedHandleList& list);
inline bool has_deferred_completions(const SharedHandleList& list) {
  return list.value->deferred_completions.load(std::memory_order_relaxed) > 0;
}
void apply_deferred_completions(ThreadState& thread, SharedHandleList& list);

// The handle is no more. The first is given what the caller has loaded already.
inline void retire_from_own_pool(ThreadState& thread, Request& request, SiteStats& creator,
                                 std::int64_t counted) {
  thread.balance += -counted;
  thread.pool.put(request, creator);
}
void retire(ThreadState& thread, Request& request);

// `stats` is the completing thread's, for the request's creating site.
inline void count_completion(SiteStats& stats, std::uint64_t wait_ticks, std::uint32_t polls) {
  stats.completed += 1;
  if ((wait_ticks | polls) == 0) return;
  state::Profile& profile = *stats.counting;
  profile.wait_ticks += wait_ticks;
  profile.polls += polls;
}

// For a request that is `sampled`, and that `call` completes.
void sample_lifetime(ThreadState& thread, Request& request, const Call& call);

// Takes one of MPI's own from the count, if there is one.
inline bool take_one_of_mpi(SharedValue& value) {
  std::int64_t count = value.of_mpi;
  while (count > 0 && !value.of_mpi.compare_exchange_weak(count, count - 1)) {
  }
  return count > 0;
}

// Ends one request of a shared value, through count(request), unless it is MPI's own or lies in
// another thread's list. Returns false if there is surely none.
template <class Count>
bool retire_shared(ThreadState& thread, const SiteStats& by, SharedValue& value,
                   const void* variable, Count count) {
  // The caller tells whose request it is, but for a callback that ends in a tail call.
  if (!by.counted && take_one_of_mpi(value)) return true;
  SharedHandleList& list = thread.shared_lists.of(value);
  Request* request = thread.shared_lists.take(list, variable);
  if (!request) return !by.counted || take_one_of_mpi(value) || defer_completion(list);
  count(*request);
  retire(thread, *request);
  return true;
}

// False only if there is surely none: the lists of other threads cannot be seen.
bool has_requests(SharedValue& value);

// At the end: drops the records whose handle values MPI has given out again, since their requests
// must have been completed out of the tool's sight.
void drop_displaced_requests();

}  // namespace mpireq::track
