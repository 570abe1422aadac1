#include "interpose/mpi/world.hpp"

#include <mutex>
#include <vector>

namespace mpireq::mpi {
namespace {

std::mutex world_mutex;
bool initialized = false;
std::vector<Session>& sessions = *new std::vector<Session>;

}  // namespace

void world_opened(const Session* session) {
  const std::lock_guard lock(world_mutex);
  if (session) sessions.push_back(*session);
  if (!session) initialized = true;
}

void world_closed(const Session* session) {
  const std::lock_guard lock(world_mutex);
  if (session) std::erase(sessions, *session);
  if (!session) initialized = false;
}

bool world_is_open() {
  const std::lock_guard lock(world_mutex);
  return initialized || !sessions.empty();
}

MPI_Group world_group() {
  const std::lock_guard lock(world_mutex);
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
