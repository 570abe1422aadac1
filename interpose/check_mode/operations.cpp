// The calls that move data or create a request.
#include "interpose/check_mode/handlers.hpp"
#include "interpose/check_mode/request.hpp"

namespace mpireq::check_mode {
namespace {

// Calls before(request), MPI and after(request, result). A blocking call has a record too.
template <class Before, class After>
int post(Call& call, MPI_Request* variable, Forward forward, Before before, After after) {
  Request* request = nullptr;
  guarded([&] {
    if (!call.tally) return;
    request = &new_request(call);
    before(*request);
  });
  if (!request) return forward();
  const int result = mpi::call_or(forward, [&] { discard(*request); });
  guarded([&] {
    after(*request, result);
    if (result != MPI_SUCCESS || call.routine.kind == 0) return discard(*request);
    created(call, *request, variable);
  });
  return result;
}

template <class Before>
int post(Call& call, MPI_Request* variable, Forward forward, Before before) {
  return post(call, variable, forward, before, [](Request&, int) {});
}

}  // namespace

int message(Call& call, const mpi::Message& arguments, Forward forward) {
  MPI_Status own;
  const MPI_Status* status = nullptr;
  const auto before = [&](Request& request) {
    message_posting(call, arguments, request.message);
    if (!call.status || !request.message.wants_status) return;
    if (*call.status == MPI_STATUS_IGNORE) *call.status = &own;
    status = *call.status;
  };
  return post(call, arguments.request, forward, before, [&](Request& request, int result) {
    message_posted(call, arguments, request.message, result, status);
  });
}

int collective(Call& call, const mpi::Collective& arguments, Forward forward) {
  return post(call, arguments.request, forward, [](Request&) {});
}

int operation(Call& call, const mpi::Operation& arguments, Forward forward) {
  return post(call, arguments.request, forward, [](Request&) {});
}

int derive(Call& call, const mpi::Derivation& arguments, Forward forward) {
  return post(call, arguments.request, forward, [](Request&) {});
}

}  // namespace mpireq::check_mode
