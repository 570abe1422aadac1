#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {

using checks::Use;
namespace flag = state::flag;

void diagnose_unknown(const track::SiteStats& by, track::RequestArrayCache& cache, bool array) {
  for (std::size_t index = 0; index < cache.size(); ++index) {
    if (cache[index].empty() && cache.handle<MPI_Request>(index) != MPI_REQUEST_NULL) {
      checks::stale_handle(by, array ? static_cast<std::int64_t>(index) : -1);
    }
  }
}

bool check_entry(const track::SiteStats& by, Use use, track::Entry entry, MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) checks::null_request_used(by, use);
  if (entry.is_shared()) checks::check_use(by, use, entry.shared());
  return entry.request() && checks::check_use(by, use, *entry.request());
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments,
                 Forward forward) {
  track::RequestArrayCache* cache = nullptr;
  const auto before = [&](Scope& scope) {
    cache = &take_in(scope, arguments);
    if (!arguments.handles) return;
    check_entry(scope.stats, Use::free, (*cache)[0], *arguments.handles);
    const track::Request* request = (*cache)[0].request();
    if (request && request->routine().kind == MPIREQ_KIND_GENERALIZED)
      generalized_freed_early = true;
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    const auto count = [&](track::Request& request) { scope.thread.stats_of(request).freed += 1; };
    const track::Entry entry = (*cache)[0];
    if (track::Request* request = entry.request()) {
      count(*request);
      if (request->partitioned()) delete[] request->ready;
      track::retire(scope.thread, *request);
    } else if (entry.is_shared() && !track::retire_shared(scope.thread, scope.stats, entry.shared(),
                                                          arguments.handles, count)) {
      checks::stale_handle(scope.stats, -1);
    }
    cache->rows<MPI_Request>().clear(0, MPI_REQUEST_NULL);
  });
}

int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward) {
  // All before the call: another thread may be waiting on the request, and end it at once.
  const auto before = [&](Scope& scope) {
    track::RequestArrayCache& cache = scope.call.few;
    cache.look_up_read_only(arguments.handles, arguments.size(), MPI_REQUEST_NULL,
                            [&](std::size_t) { checks::stale_handle(scope.stats, -1); });
    scope.await(cache, cache.size());
    if (!arguments.handles ||
        !check_entry(scope.stats, Use::cancel, cache[0], *arguments.handles)) {
      return;
    }
    track::Request& request = *cache[0].request();
    request.set(flag::cancelled);
    if (request.own.traffic) request.own.traffic->inexact = 1;
  };
  return intercept(routine, caller, before, forward, [](Scope&) {});
}

}  // namespace mpireq::mpi
