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
    return done != pending && request.has(state::flag::complete) ? done : pending;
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
  return usually(8 * ticks <= count * runtime::ticks_per_microsecond) || count == 1;
}

void deactivate(Request& request) {
  request.flags = state::flag::ever_started;
  request.status = state::Status::inactive;
}

// A shared value's entry holds for ever, and in a short array it is likely to come again.
void forget_shared(Watch& watch, std::size_t index) {
  if (seldom(watch.size() > Watch::small)) watch.rows<MPI_Request>().clear(index, MPI_REQUEST_NULL);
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
[[gnu::noinline]] bool finish(const Call& call, Watch& watch, const MPI_Request* handles,
                              std::size_t index, Shares shares = {}) {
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
  watch.rows<MPI_Request>().clear(index, MPI_REQUEST_NULL);
  if (request) track::retire(lane, *request);
  return active;
}

// Takes a short cut past finish() for the active requests that this thread made. Returns whether
// any entry was active.
[[gnu::always_inline]] inline bool finish_each(const Call& call, Watch& watch,
                                               const MPI_Request* handles, Positions positions,
                                               Shares shares) {
  track::Lane& lane = *call.site_tally().lane;
  const auto rows = watch.rows<MPI_Request>();
  const MPI_Request null = MPI_REQUEST_NULL;
  std::size_t not_active = 0;
  std::size_t at = 0;
  do {
    const std::size_t index = positions[at];
    const Entry entry = rows[index];
    if (entry.is_request() && usually((*entry).status.own() == state::Status::active) &&
        usually((*entry).born == 0)) {
      Request& request = *entry;
      track::Tally& creator = request.creator();
      if (handles[index] == null) {
        if (usually(creator.lane == &lane)) {
          track::count_completion(creator, shares.of(request), watch.polls_of(request));
          track::retire_from_own_pool(lane, request, creator.counted);
          rows.clear(index, null);
          continue;
        }
      } else if (usually(creator.restarting_lane == &lane)) {
        track::count_completion(creator, shares.of(request), watch.polls_of(request));
        deactivate(request);
        continue;
      }
    } else if (entry.is_shared() && usually(handles[index] == null) &&
               usually(call.site_tally().counted)) {
      if (Request* piled = lane.piles.take_written_to(&handles[index], entry.shared());
          usually(piled)) {
        if (seldom(piled->born != 0)) track::sample_lifetime(lane, *piled, call);
        track::count_completion(piled->creator(), shares.done, 0);
        track::retire_from_own_pool(lane, *piled, 1);
        if (positions.listed) forget_shared(watch, index);
        continue;
      }
    }
    if (entry.empty() || !finish(call, watch, handles, index, shares)) ++not_active;
  } while (++at < positions.count);
  return not_active < positions.count;
}

[[gnu::noinline, gnu::flatten]] bool finish_after_waiting(const Call& call, Watch& watch,
                                                          const MPI_Request* handles,
                                                          std::uint64_t ticks,
                                                          Positions positions) {
  return finish_each(call, watch, handles, positions, weigh(ticks, watch, positions));
}

[[gnu::always_inline]] inline bool completed(const Call& call, Watch& watch,
                                             const MPI_Request* handles, std::uint64_t ticks,
                                             Positions positions) {
  ticks += std::exchange(watch.unpaid_ticks, 0);
  if (!is_shared_evenly(ticks, positions.count)) {
    return finish_after_waiting(call, watch, handles, ticks, positions);
  }
  const std::uint64_t even = ticks / positions.count;
  return finish_each(call, watch, handles, positions, {even, even});
}

}  // namespace

[[gnu::flatten]] bool completed_all(const Call& call, Watch& watch, const MPI_Request* handles,
                                    std::uint64_t ticks) {
  return completed(call, watch, handles, ticks, {nullptr, watch.size()});
}

[[gnu::flatten]] void completed_some(const Call& call, Watch& watch, const MPI_Request* handles,
                                     std::uint64_t ticks, const int* indices, std::size_t count) {
  completed(call, watch, handles, ticks, {indices, count});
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
