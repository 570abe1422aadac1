#include "interpose/mpi/world.hpp"

#include <atomic>
#include <mutex>
#include <vector>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::mpi {
namespace {

// A signal handler may end in MPI_Finalize, so none runs while this is held.
class WorldLock {
  static inline std::mutex mutex;
  runtime::ErrnoAndCancelGuard guard_;
  std::lock_guard<std::mutex> lock_{mutex};
};

std::atomic<bool> initialized;
auto&& sessions = runtime::NeverDestroyed<std::vector<Session>>().value;

}  // namespace

void world_opened(const Session* session) {
  const WorldLock lock;
  if (session) sessions.push_back(*session);
  if (!session) initialized = true;
}

void world_closed(const Session* session) {
  const WorldLock lock;
  if (session) std::erase(sessions, *session);
  if (!session) initialized = false;
}

bool world_is_open() {
  const WorldLock lock;
  return initialized || !sessions.empty();
}

bool is_initialized() { return initialized; }

MPI_Group world_group() {
  const WorldLock lock;
  MPI_Group group = MPI_GROUP_NULL;
  if (initialized) real.Comm_group(MPI_COMM_WORLD, &group);
#if MPIREQ_HAS_SESSIONS
  if (!initialized && !sessions.empty()) {
    real.Group_from_session_pset(sessions.front(), "mpi://WORLD", &group);
  }
#endif
  return group;
}

}  // namespace mpireq::mpi
