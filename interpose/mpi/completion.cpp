#include "interpose/mpi/completion.hpp"

namespace mpireq::mpi {

void Completer::sweep_nulled() {
  for (std::size_t index = 0; index < watch_.size(); ++index) {
    if (handles_[index] == MPI_REQUEST_NULL) finish(index);
  }
}

bool Completer::sweep_persistent() {
  for (std::size_t index = 0; index < watch_.size(); ++index) {
    const track::Request* request = watch_[index].request();
    if (request && request->active() && request->creator().persistent) finish(index);
  }
  return any_active_;
}

void Completer::interrupted() {
  sweep_nulled();
  // Under the standard ABI, MPICH ends a request well before it writes the handle back.
  for (std::size_t index = 0; index < watch_.size(); ++index) {
    track::Request* request = watch_[index].request();
    if (request && request->active()) request->set(state::flag::doubtful);
  }
}

void Completer::failed(const track::Call& call, const Requests& arguments, int result) {
  const auto request_at = [&](int index) {
    const bool inside = index >= 0 && static_cast<std::size_t>(index) < watch_.size();
    return inside ? watch_[index].request() : nullptr;
  };
  int error_class = result;
  real.Error_class(result, &error_class);
  const MPI_Status* statuses = arguments.statuses.value_or(MPI_STATUSES_IGNORE);

  bool explained = false;
  if (error_class == MPI_ERR_IN_STATUS && statuses != MPI_STATUSES_IGNORE) {
    const int count = arguments.outcount ? *arguments.outcount : static_cast<int>(watch_.size());
    for (int at = 0; at < count; ++at) {
      const track::Request* request = request_at(arguments.indices ? arguments.indices[at] : at);
      if (!request || !request->active() || statuses[at].MPI_ERROR == MPI_SUCCESS) continue;
      real.Error_class(statuses[at].MPI_ERROR, &error_class);
      if (error_class == MPI_ERR_PENDING) continue;
      call_failed(call, statuses[at].MPI_ERROR, request);
      explained = true;
    }
  }
  if (!explained)
    call_failed(call, result, arguments.index ? request_at(*arguments.index) : nullptr);

  sweep_nulled();
  // The libraries disagree on what became of the persistent ones, and no handle shows it.
  for (std::size_t index = 0; index < watch_.size(); ++index) {
    track::Request* request = watch_[index].request();
    if (request && request->active() && request->creator().persistent) {
      request->set(state::flag::doubtful);
    }
  }
}

}  // namespace mpireq::mpi
