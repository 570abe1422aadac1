#include "interpose/mpi/shared_handles.hpp"

#include <algorithm>
#include <mutex>

#include "interpose/mpi/tokens.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/request_array_cache.hpp"

namespace mpireq::mpi {
namespace {

// Most libraries have a rule, which also covers values that no probe can reach.
enum class Rule : std::uint8_t { unknown, built_in, static_object, none };

std::atomic<Rule> rule;
std::mutex probing;
std::atomic<bool> probed_collectives;
std::atomic<bool> probed_one_sided;

bool is_built_in(std::uint64_t handle) {
  if (!runtime::mpi_behaviour.marks_built_in_handles) return false;
  const auto own = std::is_pointer_v<MPI_Request> ? *reinterpret_cast<const std::uint32_t*>(handle)
                                                  : static_cast<std::uint32_t>(handle);
  return own >> 30 == 1;
}

// Of the library or one of its components. The program's own static memory may be what its malloc
// hands out.
bool is_static_object(std::uint64_t handle) {
  if (!std::is_pointer_v<MPI_Request>) return false;
  static const auto& images = *new auto(track::images_of(track::Owner::mpi));
  return std::ranges::any_of(images, [&](const auto& image) { return image.contains(handle); });
}

// Makes two requests by post(). Returns their value if they share it, and else 0.
template <class Post>
std::uint64_t probe(Post post) {
  std::array<MPI_Request, 2> pair{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  for (MPI_Request& request : pair) post(&request);
  const bool shared = pair[0] == pair[1] && pair[0] != MPI_REQUEST_NULL;
  const std::uint64_t value = shared ? track::handle_bits(pair[0]) : 0;
  for (MPI_Request& request : pair) direct.Wait(&request, MPI_STATUS_IGNORE);
  if (shared) track::handle_table.share(value);
  return value;
}

// A rule counts only if it tells a shared value from an ordinary one.
Rule probe_messages(MPI_Comm communicator) {
  const std::uint64_t shared = probe([&](MPI_Request* request) {
    direct.Isend(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, communicator, request);
  });
  // MPICH 4.0 crashes in MPI_Request_free while a session has only communicators of one process. A
  // wait for a complete request is safe.
  MPI_Request request = new_complete_request();
  const auto tells_apart = [&](auto applies) {
    return shared != 0 && request != MPI_REQUEST_NULL && applies(shared) &&
           !applies(track::handle_bits(request));
  };
  Rule found = tells_apart(is_built_in) ? Rule::built_in : Rule::none;
  if (found == Rule::none && tells_apart(is_static_object)) found = Rule::static_object;
  if (request != MPI_REQUEST_NULL) direct.Wait(&request, MPI_STATUS_IGNORE);
  if (found != Rule::none) return found;
  probe([&](MPI_Request* made) {
    direct.Irecv(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, communicator, made);
  });
  probe([](MPI_Request* made) {
    MPI_Message nothing = MPI_MESSAGE_NO_PROC;
    direct.Imrecv(nullptr, 0, MPI_BYTE, &nothing, made);
  });
  return found;
}

}  // namespace

bool is_shared(MPI_Request handle) {
  const std::uint64_t bits = track::handle_bits(handle);
  if (rule == Rule::built_in) return is_built_in(bits);
  if (rule == Rule::static_object) return is_static_object(bits);
  return track::handle_table.find(bits).is_shared();
}

void learn_shared_handles(MPI_Comm communicator, int size) {
  if (rule != Rule::unknown && (rule != Rule::none || probed_collectives || size != 1)) return;
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(probing);
  if (rule == Rule::unknown) rule = probe_messages(communicator);
  if (rule != Rule::none || size != 1 || probed_collectives) return;
  probe([&](MPI_Request* request) { direct.Ibarrier(communicator, request); });
  probed_collectives = true;
}

void learn_shared_one_sided_handles(MPI_Win window) {
  if (rule != Rule::none || probed_one_sided) return;
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(probing);
  probe([&](MPI_Request* request) {
    direct.Rget(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, 0, MPI_BYTE, window, request);
  });
  probed_one_sided = true;
}

}  // namespace mpireq::mpi
