#include "interpose/mpi/failed_requests.hpp"

#include "interpose/mpi/completed.hpp"

namespace mpireq::mpi {
namespace {

// The number of the thread's call in which only failed requests were left to be ended.
constinit thread_local std::uint64_t call_with_only_failures = 0;

const track::Request* active_request(const track::Call& call, int index) {
  const track::Request* request = call.awaited_request(index);
  return request && request->active() ? request : nullptr;
}

std::vector<FailedRequest> by_statuses(const track::Call& call) {
  const track::CompletionOutputs& outputs = call.outputs;
  const auto* statuses = static_cast<const MPI_Status*>(outputs.statuses);
  const int size = static_cast<int>(call.awaited_count);
  std::vector<FailedRequest> failures;
  for (int at = 0; at < std::min(outputs.outcount ? *outputs.outcount : size, size); ++at) {
    const track::Request* request =
        active_request(call, outputs.indices ? outputs.indices[at] : at);
    int error_class = request ? statuses[at].MPI_ERROR : MPI_SUCCESS;
    if (error_class != MPI_SUCCESS) direct.Error_class(error_class, &error_class);
    if (error_class != MPI_SUCCESS && error_class != MPI_ERR_PENDING) {
      failures.push_back({request, error_class});
    }
  }
  return failures;
}

std::vector<FailedRequest> by_null_handles(const track::Call& call, int error_class) {
  const auto* handles = static_cast<const MPI_Request*>(call.outputs.handles);
  std::vector<FailedRequest> ended;
  for (int index = 0; index < static_cast<int>(call.awaited_count); ++index) {
    const track::Request* request = active_request(call, index);
    if (request && handles[index] == MPI_REQUEST_NULL) ended.push_back({request, error_class});
  }
  return ended;
}

// That MPI_Waitall has stopped after a failed request shows if the next is left as it was, which a
// persistent one always is.
std::vector<FailedRequest> last_before_stop(const track::Call& call, int error_class) {
  const auto ended = by_null_handles(call, error_class);
  if (ended.empty()) return {};
  bool after_last = false;
  for (int index = 0; index < static_cast<int>(call.awaited_count); ++index) {
    const track::Request* request = active_request(call, index);
    if (request && after_last) {
      return request->creator().persistent ? std::vector<FailedRequest>()
                                           : std::vector{ended.back()};
    }
    after_last |= request == ended.back().request;
  }
  return {};
}

}  // namespace

std::vector<FailedRequest> failed_requests(const track::Call& call, int error_class) {
  const track::Routine& routine = call.routine();
  const track::CompletionOutputs& outputs = call.outputs;
  if (!routine.is(state::trait::completes) || call.awaited_count == 0 || !outputs.handles)
    return {};
  const bool in_statuses = error_class == MPI_ERR_IN_STATUS && !outputs.index;
  if (in_statuses && outputs.statuses != MPI_STATUSES_IGNORE) return by_statuses(call);
  if (call_with_only_failures == call.thread->calls) {
    if (auto ended = by_null_handles(call, error_class); !ended.empty()) return ended;
  }
  if (call.awaited_count == 1 && error_class != MPI_ERR_IN_STATUS) return {};
  if (outputs.index) {
    const track::Request* request = active_request(call, *outputs.index);
    return request ? std::vector<FailedRequest>{{request, error_class}}
                   : by_null_handles(call, error_class);
  }
  if (!in_statuses) return {};
  const bool stops_at_failure = runtime::mpi_behaviour.stops_at_failed_request &&
                                routine.is(state::trait::blocks) &&
                                !routine.is(state::trait::any_of);
  return stops_at_failure ? last_before_stop(call, error_class) : std::vector<FailedRequest>();
}

void before_failed_requests_end(track::Call& call) {
  const track::Routine& routine = call.routine();
  if (!routine.is(state::trait::completes) || call.awaited_count < 2) return;
  call.timing = {};
  sweep_nulled(call, call.cache(call.awaited_count),
               static_cast<const MPI_Request*>(call.outputs.handles));
  call_with_only_failures = call.thread->calls;
}

}  // namespace mpireq::mpi
