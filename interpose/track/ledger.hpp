// The life of a request in the tracker's books: created, started, completed, freed.
#pragma once

#include "interpose/track/handle_table.hpp"
#include "interpose/track/lane.hpp"

namespace mpireq::track {

// Set once, before tracking starts. Called by a thread that needs more records than it ever has.
inline void (*on_new_peak)(std::uint64_t live) = nullptr;

// Whether the site can be given one more record with no further ado; make_room() sees to that.
inline bool has_room(const Lane& lane, const Tally& tally) {
  return usually(lane.pool.has_free()) && usually(tally.room > 0);
}
void make_room(Lane& lane, Tally& tally);

// `now` is 0 unless the creating or starting call was timed, which makes this one a sample.
inline void set_birth(Lane& lane, Request& request, std::uint64_t now) {
  if (now == 0) return;
  request.born = now;
  lane.newborn = &request;
  lane.newborn_call = lane.calls;
}

// A record for the request that the site's last call made. It is not yet live. Needs room.
inline Request& new_record(Lane& lane, Tally& tally, std::uint64_t handle, std::uint16_t flags) {
  Request& request = lane.pool.take();
  request.tally = &tally;
  request.envelope = tally.last[0];
  tally.created += 1;
  tally.room -= 1;
  lane.balance += tally.counted;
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
inline Request& enter_own(Lane& lane, Tally& tally, std::uint64_t handle, HandleTable::Slot& slot,
                          state::Status status, std::uint16_t flags = 0) {
  Request& request = new_record(lane, tally, handle, flags);
  request.own = {nullptr, tally.memo[0].traffic};
  request.polls = 0;
  enter(request, slot, status);
  return request;
}
inline Request& enter_shared(Lane& lane, Tally& tally, Pile& pile, const void* variable) {
  Request& request =
      new_record(lane, tally, pile.handle, state::flag::shared | state::flag::complete);
  lane.piles.add(pile, request, variable);
  request.status = state::Status::active;
  return request;
}

// A thread cannot reach into another's pile. It leaves a debt, which the next thread to create such
// a request pays with its own oldest.
bool borrow(Pile& pile);
inline bool has_debts(const Pile& pile) {
  return pile.value->debts.load(std::memory_order_relaxed) > 0;
}
void repay_debts(Lane& lane, Pile& pile);

// The handle is no more. The first needs a request with no time of birth; `counted` is its site's.
inline void retire_from_own_pool(Lane& lane, Request& request, std::int64_t counted) {
  lane.balance += -counted;
  lane.pool.put(request);
}
void retire(Lane& lane, Request& request);

// `tally` is the completing thread's, for the request's creating site.
inline void count_completion(Tally& tally, std::uint64_t wait_ticks, std::uint32_t polls) {
  state::Profile& profile = *tally.counting;
  tally.completed += 1;
  profile.wait_ticks += wait_ticks;
  if (polls > 0) profile.polls += polls;
}

// For a request that has a time of birth, and that `call` completes. It then has none.
void sample_lifetime(Lane& lane, Request& request, const Call& call);

// Takes one of MPI's own from the count, if there is one.
inline bool take_one_of_mpi(SharedValue& value) {
  std::int64_t count = value.of_mpi;
  while (count > 0 && !value.of_mpi.compare_exchange_weak(count, count - 1)) {
  }
  return count > 0;
}

// Ends one request of a shared value, through count(request), unless it is MPI's own or lies in
// another thread's pile. Returns false if there is surely none.
template <class Count>
bool retire_shared(Lane& lane, const Tally& by, SharedValue& value, const void* variable,
                   Count count) {
  // The caller tells whose request it is, but for a callback that ends in a tail call.
  if (!by.counted && take_one_of_mpi(value)) return true;
  Pile& pile = lane.piles.of(value);
  Request* request = lane.piles.take(pile, variable);
  if (!request) return !by.counted || take_one_of_mpi(value) || borrow(pile);
  count(*request);
  retire(lane, *request);
  return true;
}

// False only if there is surely none: the piles of other threads cannot be seen.
bool has_requests(SharedValue& value);

// At the end: drops the records whose handle values MPI has given out again, since their requests
// must have been completed out of the tool's sight.
void drop_displaced_requests();

}  // namespace mpireq::track
