#include "interpose/mpi/inquiries.hpp"

#include "interpose/checks/inspection.hpp"
#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {
namespace {

using checks::Use;

track::RequestArrayCache& glance(Scope& scope, const Inquiry& arguments, bool must_be_live = true) {
  const MPI_Request* handles = arguments.count ? arguments.handles : &arguments.handle;
  const std::size_t size = handles ? std::max(arguments.count.value_or(1), 0) : 0;
  track::RequestArrayCache& cache = scope.call.cache(size);
  cache.look_up_read_only(handles, size, MPI_REQUEST_NULL, [&](std::size_t index) {
    if (must_be_live) checks::stale_handle(scope.stats, arguments.count ? index : -1);
  });
  scope.await(cache, size);
  return cache;
}

// Null unless the handle is a request that accepts the use.
track::Request* usable(Scope& scope, const Inquiry& arguments, Use use, bool must_be_live = true) {
  const track::Entry entry = glance(scope, arguments, must_be_live)[0];
  return check_entry(scope.stats, use, entry, arguments.handle) ? entry.request() : nullptr;
}

// It stays active, but freeing it is now safe, and it holds nobody up.
void seen_complete(const track::RequestArrayCache& cache, int index) {
  const bool inside = index >= 0 && static_cast<std::size_t>(index) < cache.size();
  track::Request* request = inside ? cache[index].request() : nullptr;
  if (!checks::completion_was_inspected) checks::completion_was_inspected = true;
  if (request && request->active()) request->set(state::flag::complete);
}

}  // namespace

int inspect(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward) {
  track::RequestArrayCache* cache = nullptr;
  const auto succeeded = [&](Scope& scope) {
    if (arguments.outcount ? *arguments.outcount == 0 : !*arguments.flag)
      return scope.found_nothing();
    if (arguments.index) return seen_complete(*cache, *arguments.index);
    const int count = arguments.outcount ? *arguments.outcount : static_cast<int>(cache->size());
    for (int at = 0; at < count; ++at) {
      seen_complete(*cache, arguments.indices ? arguments.indices[at] : at);
    }
  };
  return intercept(
      routine, caller, [&](Scope& scope) { cache = &glance(scope, arguments); }, forward,
      succeeded);
}

// MPICH's MPIX_Request_is_complete returns its answer, not an error code.
int ask_complete(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward) {
  return intercept_any_result(
      routine, caller, [&](Scope& scope) { glance(scope, arguments); }, forward,
      [](Scope& scope, int complete) {
        complete ? seen_complete(scope.call.few, 0) : scope.found_nothing();
      });
}

int make_ready(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    track::Request* request = usable(scope, arguments, Use::make_ready);
    if (!request) return;
    checks::check_made_ready(scope.stats, *request, arguments.first, arguments.last);
    for (int at = 0; arguments.partitions && at < arguments.length; ++at) {
      checks::check_made_ready(scope.stats, *request, arguments.partitions[at],
                               arguments.partitions[at]);
    }
  };
  return intercept(routine, caller, before, forward, [](Scope&) {});
}

int ask_arrived(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward) {
  const auto before = [&](Scope& scope) {
    const track::Request* request = usable(scope, arguments, Use::ask_arrived);
    if (request && request->active())
      checks::check_partition(scope.stats, *request, arguments.first);
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    if (!*arguments.flag) scope.found_nothing();
  });
}

int mark_complete(const Routine& routine, Caller caller, const Inquiry& arguments,
                  Forward forward) {
  // Before the call, which lets a waiting thread end the request.
  const auto before = [&](Scope& scope) {
    track::Request* request =
        usable(scope, arguments, Use::mark_complete, !generalized_freed_early);
    if (request) request->set(state::flag::complete);
  };
  return intercept(routine, caller, before, forward, [](Scope&) {});
}

}  // namespace mpireq::mpi
