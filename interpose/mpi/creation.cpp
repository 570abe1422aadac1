#include "interpose/mpi/creation.hpp"

#include <memory>

#include "interpose/mpi/shared_handles.hpp"

namespace mpireq::mpi {
namespace {

std::atomic<std::int64_t> stand_ins;

bool may_keep(track::SharedValue& value, int kind) {
  // Small sends are by far the most common.
  if (runtime::mpi_behaviour.shares_one_value && kind != MPIREQ_KIND_ISEND) return false;
  int owner = value.kind;
  return (owner == 0 && value.kind.compare_exchange_strong(owner, kind)) || owner == kind;
}

int give_status(void* kept, MPI_Status* status) {
  *status = *static_cast<const MPI_Status*>(kept);
  return MPI_SUCCESS;
}

int drop_status(void* kept) {
  delete static_cast<MPI_Status*>(kept);
  --stand_ins;
  return MPI_SUCCESS;
}

int cancel_nothing(void* /*kept*/, int /*complete*/) { return MPI_SUCCESS; }

// Swaps a request that is complete already for a completed generalized one with the same status,
// and so with a value of its own. Returns false, with no change, if it cannot.
bool stand_in(MPI_Request& handle) {
  if (stand_ins >= runtime::mpi_behaviour.most_stand_ins) return false;
  auto status = std::make_unique<MPI_Status>();
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = MPI_ANY_TAG;
  MPI_Request original = handle;
  MPI_Request replacement = MPI_REQUEST_NULL;
  if (real.Grequest_start(give_status, drop_status, cancel_nothing, status.get(), &replacement) !=
      MPI_SUCCESS) {
    return false;
  }
  ++stand_ins;
  real.Wait(&original, status.release());
  real.Grequest_complete(replacement);
  handle = replacement;
  return true;
}

track::Request* enter_value_that_is_shared(track::ThreadState& thread, track::SiteStats& stats,
                                           track::SharedValue& value, MPI_Request* variable) {
  if (!stats.counted) {
    ++value.of_mpi;
    return nullptr;
  }
  if (stats.persistent) {
    track::mark_incomplete("MPI gave one handle value to several persistent requests");
    return nullptr;
  }
  track::SharedHandleList& list = thread.shared_lists.of(value);
  track::apply_deferred_completions(thread, list);
  track::make_room(thread, stats);
  if (may_keep(value, stats.where().kind) && !identity_wanted) {
    stats.list = &list;
  } else if (stand_in(*variable)) {
    const std::uint64_t own = handle_bits(*variable);
    return &track::enter_own(thread, stats, own, track::handle_table.slot(own),
                             state::Status::active, state::flag::complete);
  } else {
    track::note(
        "over 50,000 live requests had completed immediately; further ones share handle values, so "
        "their details and the lines of their leaks may be wrong");
  }
  return &track::enter_shared(thread, stats, list, variable);
}

}  // namespace

track::Request* enter_any(track::SiteStats& stats, MPI_Request* variable, std::uint64_t now) {
  if (*variable == MPI_REQUEST_NULL) {
    stats.created += 1;
    stats.completed += 1;
    return nullptr;
  }
  track::ThreadState& thread = *stats.thread;
  const std::uint64_t handle = handle_bits(*variable);
  auto& slot = track::handle_table.slot(handle, stats.page_hint);
  track::Entry entry = slot.load(std::memory_order_acquire);
  if (entry.empty() && is_shared(*variable)) entry = track::handle_table.share(handle);

  track::Request* request = nullptr;
  if (entry.is_shared()) {
    request = enter_value_that_is_shared(thread, stats, entry.shared(), variable);
  } else {
    track::make_room(thread, stats);
    request = &track::enter_own(thread, stats, handle, slot, first_status(stats.routine()));
  }
  if (request) track::set_start_time(thread, *request, now);
  return request;
}

}  // namespace mpireq::mpi
