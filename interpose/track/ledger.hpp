// The life of a request in the tracker's books: created, started, completed, freed.
#pragma once

#include "interpose/track/handle_table.hpp"
#include "interpose/track/lane.hpp"

namespace mpireq::track {

// Set once, before tracking starts. Called by a thread that needs more records than it ever has.
inline void (*on_new_peak)(std::uint64_t live) = nullptr;

Request& take_record_slowly(Lane& lane, const Tally& tally);
void raise_peak(Lane& lane, Tally& tally);
void repay_debts(Lane& lane, SharedValue& value, Pile& pile);
bool borrow(SharedValue& value, Pile& pile);

// `now` is 0 unless the creating or starting call was timed, which makes this one a sample.
inline void set_birth(Lane& lane, Request& request, std::uint64_t now) {
  request.born = now;
  if (now == 0) return;
  lane.newborn = &request;
  lane.newborn_call = lane.calls;
}

// A record for the request that the site's last call made. It is not yet live.
inline Request& new_record(Lane& lane, Tally& tally, std::uint64_t handle, std::uint16_t flags) {
  Request* request = lane.pool.take();
  if (!request) [[unlikely]] {
    request = &take_record_slowly(lane, tally);
  }
  request->handle = handle;
  request->tally = &tally;
  request->envelope = tally.last[0];
  request->flags = flags;
  request->polls = 0;
  tally.created += 1;
  tally.live += 1;
  lane.balance += tally.counted;
  if (static_cast<std::uint64_t>(tally.live) > tally.peak_live) [[unlikely]] {
    raise_peak(lane, tally);
  }
  return *request;
}

// Release on both: a thread that finds the record, by a new slot or an old one, sees it whole.
inline void enter(Request& request, HandleTable::Slot& slot, state::Status status) {
  request.status.atomic().store(status, std::memory_order_release);
  slot.store(Entry(&request), std::memory_order_release);
}

inline Request& enter_shared(Lane& lane, Tally& tally, SharedValue& value, const void* variable) {
  Pile& pile = lane.piles.of(value);
  if (value.debts.load(std::memory_order_relaxed) > 0) [[unlikely]] {
    repay_debts(lane, value, pile);
  }
  Request& request =
      new_record(lane, tally, value.handle, state::flag::shared | state::flag::complete);
  lane.piles.add(pile, request, variable);
  request.status = state::Status::active;
  return request;
}

// The handle is no more.
inline void retire(Lane& lane, Request& request) {
  Tally& creator = request.creator();
  request.status = state::Status::vacant;
  lane.balance += -creator.counted;
  if (creator.lane == &lane) [[likely]] {
    lane.pool.put(request);
  } else {
    creator.lane->pool.hand_back(request);
  }
}

// What a completing call has to say about each request that it completed.
struct Completion {
  std::uint64_t began = 0;  // ticks; 0 if the call was not timed
  std::uint64_t ended = 0;
  bool waited = false;  // it blocks
};

void sample_lifetime(Lane& lane, const Request& request, state::Profile& profile, Completion by);

inline void count_completion(Lane& lane, Request& request, Completion by, std::uint64_t wait_ticks,
                             std::uint32_t polls) {
  Tally& tally = lane.tally_of(request);
  state::Profile& profile = lane.profile(tally);
  tally.completed += 1;
  profile.wait_ticks += wait_ticks;
  profile.polls += polls;
  if (request.born != 0) [[unlikely]] {
    sample_lifetime(lane, request, profile, by);
  }
}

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
  if (!by.counted && take_one_of_mpi(value)) [[unlikely]] {
    return true;
  }
  Pile& pile = lane.piles.of(value);
  Request* request = lane.piles.take(pile, variable);
  if (!request) [[unlikely]] {
    return !by.counted || take_one_of_mpi(value) || borrow(value, pile);
  }
  count(*request);
  retire(lane, *request);
  return true;
}

// False only if there is surely none: the piles of other threads cannot be seen.
bool has_requests(const SharedValue& value);

// At the end: drops the records whose handle values MPI has given out again, since their requests
// must have been completed out of the tool's sight.
void drop_displaced_requests();

}  // namespace mpireq::track
