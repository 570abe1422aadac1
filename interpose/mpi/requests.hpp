// Calls that are given handles by address: what they share, and Start, Cancel and Request_free.
#pragma once

#include "interpose/checks/misuse.hpp"
#include "interpose/mpi/intercept.hpp"
#include "interpose/mpi/messages.hpp"
#include "interpose/track/ledger.hpp"

namespace mpireq::mpi {

struct Requests {
  std::optional<int> count;  // of an array
  MPI_Request* handles = nullptr;
  int* flag = nullptr;
  int* index = nullptr;
  int* outcount = nullptr;
  int* indices = nullptr;
  std::optional<MPI_Status*> statuses;

  // MPI will refuse a negative count or a null array.
  std::size_t size() const { return handles ? std::max(count.value_or(1), 0) : 0; }
  std::int64_t position(std::size_t at) const { return count ? static_cast<std::int64_t>(at) : -1; }
};

inline track::Watch& take_in(Scope& scope, const Requests& arguments) {
  track::Watch& watch = scope.call.watch(arguments.size());
  watch.take_in(arguments.handles, arguments.size(), MPI_REQUEST_NULL, [&](std::size_t index) {
    checks::stale_handle(scope.tally, arguments.position(index));
  });
  scope.await(watch);
  return watch;
}

// Returns whether there is a request of the handle's own that accepts the use.
bool check_entry(const track::Tally& by, checks::Use use, track::Entry entry, MPI_Request handle);

// A start of a request that was replaced, cancelled or partitioned, or that is in doubt.
void start_unusual(track::Lane& lane, track::Watch& watch, std::size_t index, MPI_Request handle);

inline void started(Scope& scope, track::Watch& watch, std::size_t index, MPI_Request handle) {
  track::Request* request = watch[index].request();
  if (!request || !request->creator().persistent) return;
  if (request->flags != state::flag::ever_started || request->ready ||
      handle_bits(handle) != request->handle) [[unlikely]] {
    start_unusual(scope.lane, watch, index, handle);
  }
  track::Tally& tally = scope.lane.tally_of(*request);
  tally.started += 1;
  track::count_bytes(scope.lane.profile(tally), request->envelope.bytes);
  if (state::Peer* peer = request->own.traffic) {
    count_traffic(&tally == request->tally ? *peer : scope.lane.peer(peer->rank), tally.sends,
                  request->envelope.bytes);
  }
  watch.restart_polls(*request);
  track::set_birth(scope.lane, *request, scope.ended);
  request->status = state::Status::active;
}

template <class Call>
int start(const Routine& routine, Caller caller, const Requests& arguments, Call forward) {
  track::Watch* watch = nullptr;
  const auto before = [&](Scope& scope) {
    watch = &take_in(scope, arguments);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const track::Request* request = (*watch)[index].request();
      if (!request || request->status != state::Status::inactive) [[unlikely]] {
        check_entry(scope.tally, checks::Use::start, (*watch)[index], arguments.handles[index]);
      }
    }
  };
  return intercept(routine, caller, before, forward, [&](Scope& scope) {
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      started(scope, *watch, index, arguments.handles[index]);
    }
  });
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);
int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);

// The standard lets a program complete a generalized request through a copy of its handle after it
// has freed it. Once that may happen, an unknown handle there is no fault.
inline constinit Relaxed<bool> generalized_freed_early;

}  // namespace mpireq::mpi
