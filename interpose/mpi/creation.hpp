// Records a new request.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::mpi {

// Every request gets a handle value of its own: under --check, or if the program asks for details.
inline constinit Relaxed<bool> identity_wanted;

constexpr state::Status first_status(const Routine& creator) {
  return creator.persistent() ? state::Status::inactive : state::Status::active;
}

// As enter_request(), whatever the value. May put a stand-in into `*variable`.
track::Request* enter_any(track::SiteStats& stats, MPI_Request* variable, std::uint64_t now);

inline track::Request* enter_request(Scope& scope, MPI_Request* variable) {
  track::ThreadState& thread = scope.thread;
  track::SiteStats& stats = scope.stats;
  const std::uint64_t handle = handle_bits(*variable);
  if (!track::has_room(thread, stats)) return enter_any(stats, variable, scope.ended);

  track::Request* request = nullptr;
  if (__builtin_expect(stats.list && stats.list->handle == handle,
                       scope.routine.kind == MPIREQ_KIND_ISEND)) {
    if (likely(!identity_wanted) && likely(!track::has_deferred_completions(*stats.list))) {
      request = &track::enter_shared(thread, stats, *stats.list, variable);
    }
  } else if (auto* slot = track::HandleTable::slot_at(
                 handle, track::handle_table.shift<MPI_Request>(), stats.page_hint);
             slot && likely(slot->load(std::memory_order_relaxed).is_request())) {
    request = &track::enter_own(thread, stats, handle, *slot, first_status(scope.routine));
  }
  if (unlikely(!request)) return enter_any(stats, variable, scope.ended);
  track::set_start_time(thread, *request, scope.ended);
  return request;
}

// After a creating call has succeeded, and its arguments are in the stats. Null if there is no
// record. The program has not seen the handle yet, so the caller may still fill the record in.
inline track::Request* created(Scope& scope, MPI_Request* variable) {
  track::Request* request = enter_request(scope, variable);
  scope.made = request;
  if (scope.usual || likely(!scope.stats.detailed)) return request;
  if (!scope.details) return request;
  if (request && !request->has(state::flag::shared)) {
    request->attach(*scope.details);
  } else {
    discard(scope.call, *scope.details);
  }
  return request;
}

// The end of every operation that moves data or creates a request. A persistent request's bytes
// count at each start.
inline track::Request* posted(Scope& scope, MPI_Request* variable) {
  if (scope.stats.last[0].datatype != 0 && !scope.routine.persistent()) {
    track::count_bytes(scope.profile, scope.stats.last[0].bytes);
  }
  return scope.routine.kind != 0 ? created(scope, variable) : nullptr;
}

}  // namespace mpireq::mpi
