// A call of the Wait or Test family that ended in an error or an exception.
#include "interpose/mpi/completed.hpp"
#include "interpose/mpi/errors.hpp"

namespace mpireq::mpi {

void completion_interrupted(track::Call& call, track::Watch& watch, const MPI_Request* handles) {
  call.timing = {};
  sweep_nulled(call, watch, handles);
  // Under the standard ABI, MPICH ends a request well before it writes the handle back.
  for (std::size_t index = 0; index < watch.size(); ++index) {
    track::Request* request = watch[index].request();
    if (request && request->active()) request->set(state::flag::doubtful);
  }
}

void completion_failed(const track::Call& call, track::Watch& watch, const MPI_Request* handles,
                       CompletionOutputs outputs, int result) {
  const auto request_at = [&](int index) {
    const bool inside = index >= 0 && static_cast<std::size_t>(index) < watch.size();
    return inside ? watch[index].request() : nullptr;
  };
  int error_class = result;
  real.Error_class(result, &error_class);
  const MPI_Status* statuses = outputs.statuses;

  bool explained = false;
  if (error_class == MPI_ERR_IN_STATUS && statuses != MPI_STATUSES_IGNORE) {
    const int count = outputs.outcount ? *outputs.outcount : static_cast<int>(watch.size());
    for (int at = 0; at < count; ++at) {
      const track::Request* request = request_at(outputs.indices ? outputs.indices[at] : at);
      if (!request || !request->active() || statuses[at].MPI_ERROR == MPI_SUCCESS) continue;
      real.Error_class(statuses[at].MPI_ERROR, &error_class);
      if (error_class == MPI_ERR_PENDING) continue;
      call_failed(call, statuses[at].MPI_ERROR, request);
      explained = true;
    }
  }
  if (!explained) call_failed(call, result, outputs.index ? request_at(*outputs.index) : nullptr);

  sweep_nulled(call, watch, handles);
  // The libraries disagree on what became of the persistent ones, and no handle shows it.
  for (std::size_t index = 0; index < watch.size(); ++index) {
    track::Request* request = watch[index].request();
    if (request && request->active() && request->creator().persistent) {
      request->set(state::flag::doubtful);
    }
  }
}

}  // namespace mpireq::mpi
