#include "interpose/mpi/world.hpp"

#include <atomic>
#include <mutex>
#include <vector>

#include "interpose/mpi/subscribers.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/faults.hpp"
#include "interpose/track/rank.hpp"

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

int attributes_left = 0;

bool has_sessions() {
  const WorldLock lock;
  return !sessions.empty();
}

int copy_nothing(MPI_Comm /*from*/, int /*key*/, void* /*state*/, void* /*value*/, void* /*copy*/,
                 int* copied) {
  *copied = 0;
  return MPI_SUCCESS;
}

int deleted(MPI_Comm /*from*/, int /*key*/, void* /*value*/, void* /*state*/) {
  if (--attributes_left != 0) return MPI_SUCCESS;
  track::header->finalizing = 1;
  if (!has_sessions() && !track::gave_up) track::guarded([] { publish(event::Finalizing{}); });
  return MPI_SUCCESS;
}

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

// MPI_Finalize deletes attributes in the reverse order of their setting, so these go last.
void watch_for_last_callback() {
  int key = 0;
  if (real.Comm_create_keyval(copy_nothing, deleted, &key, nullptr) != MPI_SUCCESS) return;
  attributes_left = runtime::mpi_behaviour.deletes_world_attributes_early ? 2 : 1;
  real.Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  if (attributes_left == 2) real.Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  real.Comm_free_keyval(&key);
}

}  // namespace mpireq::mpi
