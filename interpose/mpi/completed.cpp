#include "interpose/mpi/completed.hpp"

#include <utility>

#include "interpose/checks/misuse.hpp"
#include "interpose/mpi/intercept.hpp"
#include "interpose/track/ledger.hpp"

namespace mpireq::mpi {
namespace {

using track::Call;
using track::Entry;
using track::Request;
using track::Watch;

// Of the call's time, for each request.
struct Shares {
  std::uint64_t pending = 0;
  std::uint64_t done = 0;  // for one that was complete before the call

  std::uint64_t of(const Request& request) const {
    return request.has(state::flag::complete) ? done : pending;
  }
};

// The positions in the array that a call has completed: those listed, or with no list the first.
struct Positions {
  const int* listed;
  std::size_t count;

  std::size_t operator[](std::size_t at) const { return listed ? listed[at] : at; }
};

// Requests that were complete from the start held nobody up, and pay only if none other can.
Shares weigh(std::uint64_t ticks, const Watch& watch, Positions positions) {
  std::size_t pending = 0;
  std::size_t done = 0;
  for (std::size_t at = 0; at < positions.count; ++at) {
    const Entry entry = watch[positions[at]];
    const Request* request = entry.request();
    done += entry.is_shared();
    if (request && request->active()) ++(request->has(state::flag::complete) ? done : pending);
  }
  return pending > 0 ? Shares{ticks / pending, 0} : Shares{0, done > 0 ? ticks / done : 0};
}

// A call that took under 125 ns for each request did not wait, and its time is theirs alike.
bool is_shared_evenly(std::uint64_t ticks, std::size_t count) {
  return count == 1 || usually(8 * ticks <= count * runtime::ticks_per_microsecond);
}

void deactivate(Request& request) {
  request.flags = state::flag::ever_started;
  request.status = state::Status::inactive;
}

// A shared value's entry holds for ever, and in a short array it is likely to come again.
void forget_shared(Watch& watch, std::size_t index) {
  if (seldom(watch.size() > Watch::small)) watch.clear(index, MPI_REQUEST_NULL);
}

// MPI has said that the request is complete, yet it is not gone, or was not active.
void left_as_it_was(const track::Tally& by, Request& request) {
  if (request.active()) {
    request.set(state::flag::doubtful);
    request_failed_silently(by, request);
  } else if (!request.has(state::flag::ever_started) && by.where().called->is(trait::blocks)) {
    checks::never_started(by, request);
  }
}

// Returns whether the entry was active.
bool finish(const Call& call, Watch& watch, const MPI_Request* handles, std::size_t index,
            Shares shares = {}) {
  const track::Tally& by = call.site_tally();
  track::Lane& lane = *by.lane;
  const Entry entry = watch[index];
  const bool gone = handles[index] == MPI_REQUEST_NULL;
  const auto count = [&](Request& request) {
    const std::uint32_t polls = entry.is_shared() ? 0 : watch.polls_of(request);
    track::count_completion(lane.tally_of(request), shares.of(request), polls);
    if (request.born != 0) track::sample_lifetime(lane, request, call);
  };
  if (entry.is_shared()) {
    if (!gone) return false;
    forget_shared(watch, index);
    if (!track::retire_shared(lane, by, entry.shared(), &handles[index], count)) {
      checks::stale_handle(by, watch.size() == 1 ? -1 : static_cast<std::int64_t>(index));
    }
    return true;
  }
  if (entry.empty()) return false;
  Request* request = entry.live(handle_bits(watch.handle<MPI_Request>(index)));
  const bool active = request && request->active();
  if (request && !gone && !(active && request->creator().persistent)) {
    left_as_it_was(by, *request);
    return false;
  }
  if (active) count(*request);
  if (request && !gone) {
    deactivate(*request);
    return true;
  }
  // There is no request if its handle came twice in the array.
  watch.clear(index, MPI_REQUEST_NULL);
  if (request) track::retire(lane, *request);
  return active;
}

// As finish(), for an active request that this thread made and is not sampling. It calls nothing,
// and for any other does nothing and returns false.
[[gnu::always_inline]] inline bool finish_usual(track::Lane& lane, Watch& watch,
                                                const MPI_Request* handles, std::size_t index,
                                                Shares shares) {
  const Entry entry = watch[index];
  const bool gone = handles[index] == MPI_REQUEST_NULL;
  if (entry.is_shared()) {
    Request* request = lane.piles.written_to(&handles[index], entry.shared());
    if (seldom(!gone) || seldom(!request) || seldom(request->born != 0)) return false;
    lane.piles.remove(*request, &handles[index], entry.shared());
    track::count_completion(request->creator(), shares.done, 0);
    track::retire_from_own_pool(lane, *request);
    forget_shared(watch, index);
    return true;
  }
  Request* request = entry.request();
  if (seldom(!request) || seldom(!request->active()) || seldom(request->born != 0) ||
      seldom(request->creator().lane != &lane) || seldom(gone == request->creator().persistent)) {
    return false;
  }
  track::count_completion(request->creator(), shares.of(*request), watch.polls_of(*request));
  if (gone) {
    track::retire_from_own_pool(lane, *request);
    watch.clear(index, MPI_REQUEST_NULL);
  } else {
    deactivate(*request);
  }
  return true;
}

[[gnu::noinline]] bool finish_from(const Call& call, Watch& watch, const MPI_Request* handles,
                                   Positions positions, std::size_t at) {
  const track::Tally& by = call.site_tally();
  const std::uint64_t ticks = call.timing.charged + std::exchange(watch.unpaid_ticks, 0);
  const std::uint64_t even = ticks / positions.count;
  const Shares shares = is_shared_evenly(ticks, positions.count) ? Shares{even, even}
                                                                 : weigh(ticks, watch, positions);
  bool any_active = at > 0;
  for (; at < positions.count; ++at) {
    const std::size_t index = positions[at];
    if (watch[index].empty()) continue;
    any_active |= (by.counted && finish_usual(*by.lane, watch, handles, index, shares)) ||
                  finish(call, watch, handles, index, shares);
  }
  return any_active;
}

// The usual start of the work, with nothing to save across a call; finish_from() does the rest.
[[gnu::always_inline]] inline bool finish_each(const Call& call, Watch& watch,
                                               const MPI_Request* handles, Positions positions) {
  const std::uint64_t ticks = call.timing.charged + watch.unpaid_ticks;
  std::size_t at = 0;
  if (usually(call.site_tally().counted) && is_shared_evenly(ticks, positions.count)) {
    track::Lane& lane = *call.site_tally().lane;
    const std::uint64_t even = ticks / positions.count;
    while (finish_usual(lane, watch, handles, positions[at], {even, even})) {
      if (++at < positions.count) continue;
      watch.unpaid_ticks = 0;
      return true;
    }
  }
  return finish_from(call, watch, handles, positions, at);
}

}  // namespace

[[gnu::flatten]] bool completed_all(const Call& call, Watch& watch, const MPI_Request* handles) {
  return finish_each(call, watch, handles, {nullptr, watch.size()});
}

[[gnu::flatten]] void completed_some(const Call& call, Watch& watch, const MPI_Request* handles,
                                     const int* indices, std::size_t count) {
  finish_each(call, watch, handles, {indices, count});
}

void sweep_nulled(const Call& call, Watch& watch, const MPI_Request* handles) {
  for (std::size_t index = 0; index < watch.size(); ++index) {
    if (handles[index] == MPI_REQUEST_NULL) finish(call, watch, handles, index);
  }
}

bool sweep_persistent(const Call& call, Watch& watch, const MPI_Request* handles) {
  bool any = false;
  for (std::size_t index = 0; index < watch.size(); ++index) {
    const Request* request = watch[index].request();
    if (request && request->active() && request->creator().persistent) {
      any |= finish(call, watch, handles, index);
    }
  }
  return any;
}

}  // namespace mpireq::mpi
