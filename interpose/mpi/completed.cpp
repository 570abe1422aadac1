#include "interpose/mpi/completed.hpp"

#include <utility>

#include "interpose/mpi/subscribers.hpp"
#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::mpi {
namespace {

using track::Call;
using track::Entry;
using track::Request;
using track::RequestArrayCache;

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
Shares weigh(std::uint64_t ticks, const RequestArrayCache& cache, Positions positions) {
  std::size_t pending = 0;
  std::size_t done = 0;
  for (std::size_t at = 0; at < positions.count; ++at) {
    const Entry entry = cache[positions[at]];
    const Request* request = entry.request();
    done += entry.is_shared();
    if (request && request->active()) ++(request->has(state::flag::complete) ? done : pending);
  }
  return pending > 0 ? Shares{ticks / pending, 0} : Shares{0, done > 0 ? ticks / done : 0};
}

void deactivate(Request& request) {
  request.flags = state::flag::ever_started;
  request.status = state::Status::inactive;
}

// A shared value's entry holds for ever, and in a short array it is likely to come again.
void forget_shared(RequestArrayCache& cache, std::size_t index) {
  if (unlikely(cache.size() > RequestArrayCache::small))
    cache.rows<MPI_Request>().clear(index, MPI_REQUEST_NULL);
}

// Returns whether the entry was active.
[[gnu::noinline]] bool finish(const Call& call, RequestArrayCache& cache,
                              const MPI_Request* handles, std::size_t index, Shares shares = {}) {
  const track::SiteStats& by = call.site_stats();
  track::ThreadState& thread = *by.thread;
  const Entry entry = cache[index];
  const bool gone = handles[index] == MPI_REQUEST_NULL;
  const auto count = [&](Request& request) {
    const std::uint32_t polls = entry.is_shared() ? 0 : cache.polls_of(request);
    track::count_completion(thread.stats_of(request), shares.of(request), polls);
    if (request.has(state::flag::sampled)) track::sample_lifetime(thread, request, call);
  };
  if (entry.is_shared()) {
    if (!gone) return false;
    forget_shared(cache, index);
    if (!track::retire_shared(thread, by, entry.shared(), &handles[index], count)) {
      const auto position = cache.size() == 1 ? -1 : static_cast<std::int64_t>(index);
      publish(event::UnknownHandle{by, entry.shared().handle, position});
    }
    return true;
  }
  if (entry.empty()) return false;
  Request* request = entry.live(handle_bits(cache.handle<MPI_Request>(index)));
  const bool active = request && request->active();
  if (request && !gone && !(active && request->creator().persistent)) {
    if (active) request->set(state::flag::doubtful);
    publish(event::RequestUnchanged{by, *request});
    return false;
  }
  if (active) count(*request);
  if (request && !gone) {
    deactivate(*request);
    return true;
  }
  // There is no request if its handle came twice in the array.
  cache.rows<MPI_Request>().clear(index, MPI_REQUEST_NULL);
  if (request && request->details()) {
    call.prefetch_after(index);
    discard(call, *request->details());
  }
  if (request) track::retire(thread, *request);
  return active;
}

// Takes a short cut past finish() for the active requests that this thread made. Returns whether
// any entry was active.
[[gnu::always_inline]] inline bool finish_each(const Call& call, RequestArrayCache& cache,
                                               const MPI_Request* handles, Positions positions,
                                               Shares shares) {
  track::ThreadState& thread = *call.thread;
  const auto rows = cache.rows<MPI_Request>();
  const MPI_Request null = MPI_REQUEST_NULL;
  std::size_t not_active = 0;
  std::size_t at = 0;
  do {
    const std::size_t index = positions[at];
    const Entry entry = rows[index];
    if (entry.is_request() && likely((*entry).status.own() == state::Status::active) &&
        likely(!(*entry).has(state::flag::sampled))) {
      Request& request = *entry;
      track::SiteStats& creator = request.creator();
      if (likely(handles[index] == null)) {
        if (likely(creator.retiring_thread == &thread)) {
          track::count_completion(creator, shares.of(request), cache.polls_of(request));
          track::retire_from_own_pool(thread, request, creator, 1);
          rows.clear(index, null);
          continue;
        }
      } else if (likely(creator.restarting_thread == &thread)) {
        track::count_completion(creator, shares.of(request), cache.polls_of(request));
        deactivate(request);
        continue;
      }
    } else if (entry.is_shared() && likely(handles[index] == null) &&
               likely(call.site_stats().counted)) {
      if (Request* in_list = thread.shared_lists.take_written_to(&handles[index], entry.shared());
          likely(in_list)) {
        if (unlikely(in_list->has(state::flag::sampled)))
          track::sample_lifetime(thread, *in_list, call);
        track::SiteStats& creator = in_list->creator();
        track::count_completion(creator, shares.done, 0);
        track::retire_from_own_pool(thread, *in_list, creator, 1);
        if (positions.listed) forget_shared(cache, index);
        continue;
      }
    }
    if (entry.empty() || !finish(call, cache, handles, index, shares)) ++not_active;
  } while (++at < positions.count);
  return not_active < positions.count;
}

[[gnu::noinline, gnu::flatten]] bool finish_timed(const Call& call, RequestArrayCache& cache,
                                                  const MPI_Request* handles, std::uint64_t ticks,
                                                  Positions positions) {
  // A call that took under 125 ns for each request did not wait, and its time is theirs alike.
  const std::uint64_t waited = call.timing.ended - call.timing.began + cache.uncharged_ticks;
  const bool is_even =
      positions.count == 1 || 8 * waited <= positions.count * runtime::ticks_per_microsecond;
  ticks += std::exchange(cache.uncharged_ticks, 0);
  const std::uint64_t even = ticks / positions.count;
  return finish_each(call, cache, handles, positions,
                     is_even ? Shares{even, even} : weigh(ticks, cache, positions));
}

[[gnu::noinline, gnu::flatten]] bool finish_all(const Call& call, RequestArrayCache& cache,
                                                const MPI_Request* handles) {
  return finish_each(call, cache, handles, {nullptr, cache.size()}, {});
}

}  // namespace

bool completed_all(const Call& call, RequestArrayCache& cache, const MPI_Request* handles,
                   std::uint64_t ticks) {
  if (likely((ticks | cache.uncharged_ticks) == 0)) return finish_all(call, cache, handles);
  return finish_timed(call, cache, handles, ticks, {nullptr, cache.size()});
}

void completed_some(const Call& call, RequestArrayCache& cache, const MPI_Request* handles,
                    std::uint64_t ticks, const int* indices, std::size_t count) {
  finish_timed(call, cache, handles, ticks, {indices, count});
}

void sweep_nulled(const Call& call, RequestArrayCache& cache, const MPI_Request* handles) {
  for (std::size_t index = 0; index < cache.size(); ++index) {
    if (handles[index] == MPI_REQUEST_NULL) finish(call, cache, handles, index);
  }
}

bool sweep_persistent(const Call& call, RequestArrayCache& cache, const MPI_Request* handles) {
  bool any = false;
  for (std::size_t index = 0; index < cache.size(); ++index) {
    const Request* request = cache[index].request();
    if (request && request->active() && request->creator().persistent) {
      any |= finish(call, cache, handles, index);
    }
  }
  return any;
}

void doubt_requests(const Call& call, bool only_persistent) {
  for (std::size_t index = 0; index < call.awaited_count; ++index) {
    Request* request = call.awaited_request(index);
    if (request && request->active() && (!only_persistent || request->creator().persistent)) {
      request->set(state::flag::doubtful);
    }
  }
}

[[gnu::noinline]] void completion_interrupted(Call& call, const MPI_Request* handles) {
  call.timing = {};
  sweep_nulled(call, call.cache(call.awaited_count), handles);
  // Under the standard ABI, MPICH ends a request well before it writes the handle back.
  doubt_requests(call, false);
}

void completion_failed(const Call& call, RequestArrayCache& cache, const MPI_Request* handles,
                       int result) {
  call_failed(call, result);
  sweep_nulled(call, cache, handles);
  // The libraries disagree on what became of the persistent ones, and no handle shows it.
  doubt_requests(call, true);
}

void publish_no_active_request(track::SiteStats& by, const MPI_Request* handles) {
  publish(event::NoActiveRequest{by, handles});
}

}  // namespace mpireq::mpi
