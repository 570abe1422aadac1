#include "interpose/mpi/requests.hpp"

#include <utility>

namespace mpireq::mpi {

using checks::Use;
namespace flag = state::flag;

bool check_entry(const track::Tally& by, Use use, track::Entry entry, MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) checks::null_request_used(by, use);
  if (entry.is_shared()) checks::check_use(by, use, entry.shared());
  return entry.request() && checks::check_use(by, use, *entry.request());
}

void start_unusual(track::Lane& lane, track::Watch& watch, std::size_t index, MPI_Request handle) {
  track::Request& request = *watch[index].request();
  if (request.active() && request.has(flag::doubtful)) lane.tally_of(request).completed += 1;
  request.flags = flag::ever_started;
  if (request.routine().kind == MPIREQ_KIND_PARTITIONED) {
    request.extra[1] = 0;
    for (int word = 0; word <= request.extra[0] / 64; ++word) request.ready[word] = 0;
  }
  if (handle_bits(handle) != request.handle) {
    request.handle = handle_bits(handle);
    watch.handle<MPI_Request>(index) = handle;
    track::enter(request, track::handle_table.slot(request.handle), request.status);
  }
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
      delete[] std::exchange(request->ready, nullptr);
      track::retire(scope.lane, *request);
    } else if (entry.is_shared() && !track::retire_shared(scope.lane, scope.tally, entry.shared(),
                                                          arguments.handles, count)) {
      checks::stale_handle(scope.tally, -1);
    }
    watch->clear(0, MPI_REQUEST_NULL);
  });
}

int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward) {
  // All before the call: another thread may be waiting on the request, and end it at once.
  const auto before = [&](Scope& scope) {
    track::Watch& watch = scope.call.few;
    watch.glance_at(arguments.handles, arguments.size(), MPI_REQUEST_NULL,
                    [&](std::size_t) { checks::stale_handle(scope.tally, -1); });
    scope.await(watch);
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
