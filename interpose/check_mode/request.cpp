#include "interpose/check_mode/request.hpp"

#include <vector>

#include "interpose/check_mode/identity.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::check_mode {
namespace {

auto&& spare = runtime::NeverDestroyed<std::vector<Request*>>().value;

}  // namespace

Request& new_request(const Call& call) {
  Request* request = nullptr;
  if (const std::lock_guard lock(mutex); !spare.empty()) {
    request = spare.back();
    spare.pop_back();
  }
  if (!request) request = new Request;
  request->creator = &call.routine;
  request->site = call.stats->site;
  request->envelope = call.stats->last[0];
  request->identity = nullptr;
  request->active = false;
  request->unfinished = call.routine.kind == MPIREQ_KIND_GENERALIZED;
  request->message = {};
  return *request;
}

void discard(Request& request) {
  const std::lock_guard lock(mutex);
  forget_buffers(request);
  spare.push_back(&request);
}

void created(const Call& call, Request& request, MPI_Request* variable) {
  request.handle = *variable;
  request.active = !call.routine.persistent();
  if (give_identity(call, request, variable)) return;
  ended(call, request, Ending::unknown);
  discard(request);
}

void started(const Call& call, Request& request) {
  if (!request.creator->persistent()) return;
  ended(call, request, Ending::unknown);
  request.active = true;
  watch_buffers(call, request);
  if (request.creator->is(trait::tagged)) message_started(request.message);
}

void ended(const Call& call, Request& request, Ending ending, const MPI_Status* status) {
  if (!request.active) return;
  request.active = false;
  release_buffers(call, request, ending == Ending::completed);
  if (request.creator->is(trait::tagged)) message_ended(call, request.message, ending, status);
}

void retire(const Call& call, Request& request) {
  withdraw_identity(call, request);
  discard(request);
}

}  // namespace mpireq::check_mode
