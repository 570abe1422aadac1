// Which requests a wait, a test or an inspection has reported complete, by its outputs.
#pragma once

#include "interpose/mpi/arguments.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::mpi {

// For a call that succeeded: visit(index in its array, status or null).
void each_reported(const track::Call& call, const Requests& arguments, auto visit) {
  if (arguments.flag && !*arguments.flag) return;
  const MPI_Status* status = unless_ignored(arguments.status);
  if (!status) status = unless_ignored(arguments.statuses);
  const int* indices = arguments.index ? arguments.index : arguments.indices;
  const bool is_listed = call.routine().is(state::trait::any_of);
  // None is active, though MPICH says so of a started persistent receive from MPI_PROC_NULL too.
  const bool is_none =
      is_listed && *(arguments.index ? arguments.index : arguments.outcount) == MPI_UNDEFINED;
  if (is_listed && !is_none) {
    const int count = arguments.index ? 1 : *arguments.outcount;
    for (int at = 0; at < count; ++at) visit(indices[at], status ? &status[at] : nullptr);
    return;
  }
  for (std::size_t index = 0; index < call.awaited_count; ++index) {
    call.prefetch_after(index);
    visit(index, status && !is_none ? &status[index] : nullptr);
  }
}

}  // namespace mpireq::mpi
