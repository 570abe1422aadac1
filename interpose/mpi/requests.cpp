// The calls that are given requests, but neither start nor complete them.
#include "interpose/mpi/requests.hpp"

#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/subscribers.hpp"
#include "interpose/track/request_rules.hpp"

namespace mpireq::mpi {
namespace {

// The standard lets a program complete a generalized request through a copy of its handle after it
// has freed it. Once that may happen, an unknown handle there is no fault.
constinit Relaxed<bool> generalized_freed_early;

bool may_have_been_freed(const Routine& routine, std::uint64_t handle) {
  if (routine.action != Action::mark_complete || !generalized_freed_early) return false;
  const Token* token = find_token(handle);
  return !token || token->own != MPI_REQUEST_NULL;
}

// For a call that may come from any thread while another waits.
track::RequestArrayCache& look_at(Scope& scope, const Requests& arguments) {
  const std::size_t size = arguments.size();
  track::RequestArrayCache& cache = scope.call.cache(size);
  cache.look_up_read_only(arguments.handles, size, MPI_REQUEST_NULL, [&](std::int64_t index) {
    const std::uint64_t handle = handle_bits(arguments.handles[index]);
    if (may_have_been_freed(scope.routine, handle)) return;
    publish(event::UnknownHandle{scope.stats, handle, arguments.count ? index : -1});
  });
  scope.await(cache, size);
  return cache;
}

// It stays active, but freeing it is now safe, and nothing needs to wait for it.
void seen_complete(const track::Call& call, int index) {
  track::Request* request = call.awaited_request(index);
  if (!track::completion_was_inspected) track::completion_was_inspected = true;
  if (request && request->active()) request->set(state::flag::complete);
}

}  // namespace

void publish_unknown(const track::SiteStats& by, track::RequestArrayCache& cache, bool array) {
  for (std::int64_t index = 0; index < std::ssize(cache); ++index) {
    MPI_Request handle = cache.handle<MPI_Request>(index);
    if (!cache[index].empty() || handle == MPI_REQUEST_NULL) continue;
    publish(event::UnknownHandle{by, handle_bits(handle), array ? index : -1});
  }
}

void publish_uses(const track::SiteStats& by, track::RequestArrayCache& cache) {
  for (std::size_t index = 0; index < cache.size(); ++index) {
    const bool is_null = cache.handle<MPI_Request>(index) == MPI_REQUEST_NULL;
    publish(event::RequestUsed{by, cache[index], is_null});
  }
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments,
                 ForwardRequests forward) {
  const auto before = [&](Scope& scope) {
    track::RequestArrayCache& cache = take_in(scope, arguments);
    publish_uses(scope.stats, cache);
    const track::Request* request = arguments.handles ? cache[0].request() : nullptr;
    if (request && request->routine().kind == MPIREQ_KIND_GENERALIZED)
      generalized_freed_early = true;
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    const auto count = [&](track::Request& request) { scope.thread.stats_of(request).freed += 1; };
    const track::Entry entry = scope.call.few[0];
    if (track::Request* request = entry.request()) {
      count(*request);
      if (request->details()) discard(scope.call, *request->details());
      track::retire(scope.thread, *request);
    } else if (entry.is_shared() && !track::retire_shared(scope.thread, scope.stats, entry.shared(),
                                                          arguments.handles, count)) {
      publish(event::UnknownHandle{scope.stats, entry.shared().handle, -1});
    }
    scope.call.few.rows<MPI_Request>().clear(0, MPI_REQUEST_NULL);
  });
}

namespace {

// A send-receive does not keep its peers, so any of its thread's may be one.
void doubt_traffic(const track::Request& request) {
  if (state::Peer* peer = request.traffic()) peer->inexact = 1;
  if (request.routine().kind != MPIREQ_KIND_ISENDRECV) return;
  for (track::Peer* peer = request.creator().thread->newest_peer; peer; peer = peer->older)
    peer->inexact = 1;
}

}  // namespace

int use_request(const Routine& routine, Caller caller, const Requests& arguments,
                ForwardRequests forward) {
  // All before the call: another thread may be waiting on the request, and end it at once.
  const auto before = [&](Scope& scope) {
    const track::RequestArrayCache& cache = look_at(scope, arguments);
    if (!arguments.handles) return;
    publish(event::RequestUsed{scope.stats, cache[0], *arguments.handles == MPI_REQUEST_NULL});
    track::Request* request = cache[0].request();
    if (!request || !track::rules::accepts(*request, routine.action)) return;
    if (routine.action == Action::mark_complete) request->set(state::flag::complete);
    if (routine.action == Action::cancel) {
      request->set(state::flag::cancelled);
      doubt_traffic(*request);
    }
    arguments.each_range([&](int first, int last) {
      if (request->active()) publish(event::PartitionsUsed{scope.stats, *request, first, last});
    });
  };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    if (arguments.flag && !*arguments.flag) scope.found_nothing();
  });
}

int inspect(const Routine& routine, Caller caller, const Requests& arguments,
            ForwardRequests forward) {
  const auto before = [&](Scope& scope) { look_at(scope, arguments); };
  return intercept(routine, caller, arguments, forward, before, [&](Scope& scope) {
    if (arguments.outcount ? *arguments.outcount == 0 : !*arguments.flag)
      return scope.found_nothing();
    if (arguments.index) return seen_complete(scope.call, *arguments.index);
    const int count = arguments.outcount ? *arguments.outcount : static_cast<int>(arguments.size());
    for (int at = 0; at < count; ++at) {
      seen_complete(scope.call, arguments.indices ? arguments.indices[at] : at);
    }
  });
}

// MPICH's MPIX_Request_is_complete returns its answer, not an error code.
int ask_complete(const Routine& routine, Caller caller, const Requests& arguments,
                 ForwardRequests forward) {
  const auto before = [&](Scope& scope) { look_at(scope, arguments); };
  return intercept_any_result(routine, caller, arguments, forward, before,
                              [](Scope& scope, int complete) {
                                complete ? seen_complete(scope.call, 0) : scope.found_nothing();
                              });
}

}  // namespace mpireq::mpi
