// Takes a new request into the books.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/track/ledger.hpp"

namespace mpireq::mpi {

// Every request gets a handle value of its own: under --check, or if the program asks for details.
inline constinit Relaxed<bool> identity_wanted;

// For a value that is new, or shared and not yet known to suit this request. May put a stand-in
// into
// `*variable`. Returns the record if it entered the request as a shared one or as a stand-in.
struct Settled {
  track::Request* request = nullptr;
  bool done = true;  // false: the value is the request's own, and the caller enters it
};
Settled settle_value(track::Lane& lane, track::Tally& tally, MPI_Request* variable);

// After a creating call has succeeded, and its arguments are in the tally. Null if there is no
// record. The program has not seen the handle yet, so the caller may still fill the record in.
inline track::Request* created(Scope& scope, MPI_Request* variable) {
  track::Request* request = nullptr;
  const std::uint64_t handle = handle_bits(*variable);
  auto& slot = track::handle_table.slot(handle);
  const track::Entry entry = slot.load(std::memory_order_acquire);
  bool own_value = !entry.is_shared() && !entry.empty();
  if (entry.is_shared() && entry.shared().kind == scope.routine.kind && scope.tally.counted &&
      !identity_wanted) {
    request = &track::enter_shared(scope.lane, scope.tally, entry.shared(), variable);
  } else if (!own_value) [[unlikely]] {
    const Settled settled = settle_value(scope.lane, scope.tally, variable);
    request = settled.request;
    own_value = !settled.done;
  }
  if (own_value) {
    request = &track::new_record(scope.lane, scope.tally, handle, 0);
    request->own = {nullptr, scope.tally.memo[0].traffic};
    track::enter(*request, slot,
                 scope.routine.persistent() ? state::Status::inactive : state::Status::active);
  }
  if (request) track::set_birth(scope.lane, *request, scope.ended);
  return request;
}

// The end of every operation that moves data or creates a request. A persistent request's bytes
// count at each start.
inline track::Request* posted(Scope& scope, MPI_Request* variable) {
  if (scope.tally.last[0].datatype != 0 && !scope.routine.persistent()) {
    track::count_bytes(scope.profile, scope.tally.last[0].bytes);
  }
  return scope.routine.kind != 0 ? created(scope, variable) : nullptr;
}

}  // namespace mpireq::mpi
