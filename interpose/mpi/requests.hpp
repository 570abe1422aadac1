// Calls that are given handles by address: what they share, and Start, Cancel and Request_free.
#pragma once

#include "interpose/checks/misuse.hpp"
#include "interpose/mpi/intercept.hpp"
#include "interpose/mpi/messages.hpp"
#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::mpi {

struct Requests {
  std::optional<int> count;  // of an array
  MPI_Request* handles = nullptr;
  int* flag = nullptr;
  int* index = nullptr;
  int* outcount = nullptr;
  int* indices = nullptr;
  MPI_Status* statuses = MPI_STATUSES_IGNORE;

  // MPI will refuse a negative count or a null array.
  std::size_t size() const { return likely(handles) ? std::max(count.value_or(1), 0) : 0; }
};

// Takes the requests in, if it says yes.
inline bool takes_fast_path(const track::CallContext& context, const Requests& arguments) {
  const auto count = static_cast<unsigned>(arguments.count.value_or(1));
  track::RequestArrayCache& cache = context.call->cache(count);
  if (!likely(arguments.handles) || !cache.is_prepared(count)) return false;
  if (arguments.count.value_or(1) <= 0) __builtin_unreachable();  // no cache is prepared for that
  return likely(cache.take_in(arguments.handles, count, MPI_REQUEST_NULL));
}

// Reports each handle that the cache found to be neither null nor live.
[[gnu::cold]] void diagnose_unknown(const track::SiteStats& by, track::RequestArrayCache& cache,
                                    bool array);

inline track::RequestArrayCache& take_in(Scope& scope, const Requests& arguments) {
  const std::size_t size = arguments.size();
  track::RequestArrayCache& cache = scope.call.cache(size);
  if (!scope.usual) {
    if (!cache.is_prepared(size)) cache.prepare(size, MPI_REQUEST_NULL);
    if (!cache.take_in(arguments.handles, size, MPI_REQUEST_NULL)) {
      diagnose_unknown(scope.stats, cache, arguments.count.has_value());
    }
  }
  scope.await(cache, size);
  return cache;
}

// Returns whether there is a request of the handle's own that accepts the use.
bool check_entry(const track::SiteStats& by, checks::Use use, track::Entry entry,
                 MPI_Request handle);

[[gnu::cold]] void check_starts(const track::SiteStats& by, track::RequestArrayCache& cache);
// `now` is 0 if the call was not timed.
void started(track::ThreadState& thread, track::RequestArrayCache& cache,
             const MPI_Request* handles, std::uint64_t now);

template <class From, class Call>
int start(const Routine& routine, From from, const Requests& arguments, Call forward) {
  track::RequestArrayCache* cache = nullptr;
  const auto before = [&](Scope& scope) {
    cache = &take_in(scope, arguments);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const track::Entry entry = (*cache)[index];
      if (unlikely(!entry.is_request()) ||
          unlikely((*entry).status.own() != state::Status::inactive)) {
        return check_starts(scope.stats, *cache);
      }
    }
  };
  return intercept(routine, from, before, forward, [&](Scope& scope) {
    started(scope.thread, *cache, arguments.handles, scope.ended);
  });
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);
int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);

// The standard lets a program complete a generalized request through a copy of its handle after it
// has freed it. Once that may happen, an unknown handle there is no fault.
inline constinit Relaxed<bool> generalized_freed_early;

}  // namespace mpireq::mpi
