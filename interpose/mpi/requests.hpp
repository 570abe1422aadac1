// Calls that are given requests: what they share, and MPI_Start.
#pragma once

#include "interpose/mpi/messages.hpp"

namespace mpireq::mpi {

// On the fast path it is positive: no cache is prepared for any other.
inline std::size_t usual_count(const Requests& arguments) {
  return static_cast<unsigned>(arguments.count.value_or(1));
}

// Takes the requests in, if it says yes.
inline bool takes_fast_path(const Routine& /*routine*/, const track::CallContext& context,
                            const Requests& arguments) {
  const std::size_t count = usual_count(arguments);
  track::RequestArrayCache& cache = context.call->cache(count);
  if (!likely(arguments.handles) || !cache.is_prepared(count)) return false;
  if (arguments.count.value_or(1) <= 0) __builtin_unreachable();
  return likely(cache.take_in(arguments.handles, count, MPI_REQUEST_NULL));
}

// For each handle that the cache found to be neither null nor live.
[[gnu::cold]] void publish_unknown(const track::SiteStats& by, track::RequestArrayCache& cache,
                                   bool array);

inline track::RequestArrayCache& take_in(Scope& scope, const Requests& arguments) {
  const std::size_t size = scope.usual ? usual_count(arguments) : arguments.size();
  track::RequestArrayCache& cache = scope.call.cache(size);
  if (!scope.usual) {
    if (!cache.is_prepared(size)) cache.prepare(size, MPI_REQUEST_NULL);
    if (!cache.take_in(arguments.handles, size, MPI_REQUEST_NULL)) {
      publish_unknown(scope.stats, cache, arguments.count.has_value());
    }
  }
  scope.await(cache, size);
  return cache;
}

// For each request that the cache has taken in.
[[gnu::cold]] void publish_uses(const track::SiteStats& by, track::RequestArrayCache& cache);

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
        return publish_uses(scope.stats, *cache);
      }
    }
  };
  return intercept(routine, from, arguments, forward, before, [&](Scope& scope) {
    started(scope.thread, *cache, arguments.handles, scope.ended);
  });
}

}  // namespace mpireq::mpi
