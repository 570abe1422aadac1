#include "interpose/track/live_state.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <ctime>

#include "interpose/runtime/folder.hpp"

#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/own_file.hpp"
#include "report/format/descriptor.hpp"
#include "report/format/live_state_path.hpp"

namespace mpireq::track {
namespace {

constexpr std::time_t seconds_kept = 3600;  // of a state that nobody collects

auto&& live_file = runtime::NeverDestroyed<OwnFile>().value;
std::atomic<bool> is_live;
std::atomic<std::size_t> live_bytes;

// MPI keeps its own buffers there, and dies if it finds no room.
bool leaves_half_free(int file, std::size_t size) {
  struct statfs memory {};
  return fstatfs(file, &memory) == 0 && memory.f_type == TMPFS_MAGIC &&
         (memory.f_blocks == 0 || memory.f_bavail >= memory.f_blocks / 2 + size / memory.f_bsize);
}

// The pages are reserved first, so that no store to them can fail.
void* map_live_segment(std::size_t size) {
  const int file = is_live ? live_file.open_again() : -1;
  const auto offset = static_cast<off_t>(live_bytes.fetch_add(size));
  void* memory = MAP_FAILED;
  if (file >= 0 && format::may_grow_to(offset + size) && leaves_half_free(file, size) &&
      fallocate(file, 0, offset, static_cast<off_t>(size)) == 0) {
    memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  }
  if (file >= 0) close(file);
  if (memory != MAP_FAILED) return memory;
  remove_live_state();  // A reader must not prefer a part of the state to its whole copy.
  return nullptr;
}

// A killed rank's file takes memory until its run is collected on this host, which may be never.
void remove_abandoned_states(const std::string& folder) {
  for (const std::string& name : runtime::names_in(folder)) {
    const std::string whole = folder + '/' + name;
    const char* path = whole.c_str();
    struct stat status {};
    if (lstat(path, &status) != 0 || std::time(nullptr) - status.st_mtime < seconds_kept) continue;
    const int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK) unlink(path);
    close(file);
  }
}

}  // namespace

// No one else may write there: the rank follows the pointers in its state.
void create_live_state(const std::string& path) {
  const std::string folder = format::live_state_folder();
  mkdir(folder.c_str(), 0700);
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & 0022) != 0) {
    return;
  }
  remove_abandoned_states(folder);
  is_live = live_file.create(path, 0600) == 0;
  arena.back_with(map_live_segment);
}

bool has_live_state() { return is_live; }

void touch_live_state() {
  if (is_live) utimensat(AT_FDCWD, live_file.path().c_str(), nullptr, 0);
}

// Other threads may be reading the path.
void remove_live_state() {
  if (is_live.exchange(false)) unlink(live_file.path().c_str());
}

}  // namespace mpireq::track
