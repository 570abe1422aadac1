#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {

using checks::Use;
namespace flag = state::flag;

void accuse_unknown(const track::Tally& by, track::Watch& watch, bool array) {
  for (std::size_t index = 0; index < watch.size(); ++index) {
    if (watch[index].empty() && watch.handle<MPI_Request>(index) != MPI_REQUEST_NULL) {
      checks::stale_handle(by, array ? static_cast<std::int64_t>(index) : -1);
    }
  }
}

bool check_entry(const track::Tally& by, Use use, track::Entry entry, MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) checks::null_request_used(by, use);
  if (entry.is_shared()) checks::check_use(by, use, entry.shared());
  return entry.request() && checks::check_use(by, use, *entry.request());
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments,
                 Forward forward) {
  track::Watch* watch = nullptr;
  const auto before = [&](Scope& scope) {
    watch = &take_in(scope, arguments);
    if (!arguments.handles) return;
    check_entry(scope.tally, Use::free, (*watch)[0], *arguments.handles);
    const track::Request* request = (*watch)[0].request();
    if (request && request->routine().kind == MPIREQ_KIND_GENERALIZED)
      generalized_freed_early = true;
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    const auto count = [&](track::Request& request) { scope.lane.tally_of(request).freed += 1; };
    const track::Entry entry = (*watch)[0];
    if (track::Request* request = entry.request()) {
      count(*request);
      if (request->partitioned()) delete[] request->ready;
      track::retire(scope.lane, *request);
    } else if (entry.is_shared() && !track::retire_shared(scope.lane, scope.tally, entry.shared(),
                                                          arguments.handles, count)) {
      checks::stale_handle(scope.tally, -1);
    }
    watch->rows<MPI_Request>().clear(0, MPI_REQUEST_NULL);
  });
}

int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward) {
  // All before the call: another thread may be waiting on the request, and end it at once.
  const auto before = [&](Scope& scope) {
    track::Watch& watch = scope.call.few;
    watch.glance_at(arguments.handles, arguments.size(), MPI_REQUEST_NULL,
                    [&](std::size_t) { checks::stale_handle(scope.tally, -1); });
    scope.await(watch, watch.size());
    if (!arguments.handles ||
        !check_entry(scope.tally, Use::cancel, watch[0], *arguments.handles)) {
      return;
    }
    track::Request& request = *watch[0].request();
    request.set(flag::cancelled);
    if (request.own.traffic) request.own.traffic->inexact = 1;
  };
  return intercept(routine, caller, before, forward, [](Scope&) {});
}

}  // namespace mpireq::mpi
