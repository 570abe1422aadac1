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
  MPI_Status* statuses = MPI_STATUSES_IGNORE;

  // MPI will refuse a negative count or a null array.
  std::size_t size() const { return usually(handles) ? std::max(count.value_or(1), 0) : 0; }
};

// Takes the requests in, if it says yes.
inline bool is_usual(const track::Entrance& entrance, const Requests& arguments) {
  const auto count = static_cast<unsigned>(arguments.count.value_or(1));
  track::Watch& watch = entrance.call->watch(count);
  if (!usually(arguments.handles) || !watch.is_prepared(count)) return false;
  if (arguments.count.value_or(1) <= 0) __builtin_unreachable();  // no watch is prepared for that
  return usually(watch.take_in(arguments.handles, count, MPI_REQUEST_NULL));
}

// Accuses each handle that the watch found to be neither null nor live.
[[gnu::cold]] void accuse_unknown(const track::Tally& by, track::Watch& watch, bool array);

inline track::Watch& take_in(Scope& scope, const Requests& arguments) {
  const std::size_t size = arguments.size();
  track::Watch& watch = scope.call.watch(size);
  if (!scope.usual) {
    if (!watch.is_prepared(size)) watch.prepare(size, MPI_REQUEST_NULL);
    if (!watch.take_in(arguments.handles, size, MPI_REQUEST_NULL)) {
      accuse_unknown(scope.tally, watch, arguments.count.has_value());
    }
  }
  scope.await(watch, size);
  return watch;
}

// Returns whether there is a request of the handle's own that accepts the use.
bool check_entry(const track::Tally& by, checks::Use use, track::Entry entry, MPI_Request handle);

[[gnu::cold]] void check_starts(const track::Tally& by, track::Watch& watch);
// `now` is 0 if the call was not timed.
void started(track::Lane& lane, track::Watch& watch, const MPI_Request* handles, std::uint64_t now);

template <class From, class Call>
int start(const Routine& routine, From from, const Requests& arguments, Call forward) {
  track::Watch* watch = nullptr;
  const auto before = [&](Scope& scope) {
    watch = &take_in(scope, arguments);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const track::Entry entry = (*watch)[index];
      if (seldom(!entry.is_request()) || seldom((*entry).status.own() != state::Status::inactive)) {
        return check_starts(scope.tally, *watch);
      }
    }
  };
  return intercept(routine, from, before, forward, [&](Scope& scope) {
    started(scope.lane, *watch, arguments.handles, scope.ended);
  });
}

int free_request(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);
int cancel(const Routine& routine, Caller caller, const Requests& arguments, Forward forward);

// The standard lets a program complete a generalized request through a copy of its handle after it
// has freed it. Once that may happen, an unknown handle there is no fault.
inline constinit Relaxed<bool> generalized_freed_early;

}  // namespace mpireq::mpi
