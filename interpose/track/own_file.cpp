#include "interpose/track/own_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace mpireq::track {
namespace {

// Far above the numbers that a program may take for granted, or get after closing all of them. Past
// 64 the kernel would take milliseconds to enlarge the table.
constexpr int least_descriptor = 56;

int open_high(const std::string& path, int flags, mode_t mode = 0) {
  const int file = open(path.c_str(), flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
  if (file < 0 || file >= least_descriptor) return file;
  int moved = fcntl(file, F_DUPFD_CLOEXEC, least_descriptor);
  if (moved < 0) moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(file);
  return moved;
}

}  // namespace

int write_at(int file, std::span<const std::byte> bytes, std::size_t offset) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written <= 0) return written < 0 ? errno : ENOSPC;
    bytes = bytes.subspan(written);
    offset += written;
  }
  return 0;
}

int OwnFile::create(std::string path, mode_t mode) {
  const int file = open_high(path, O_CREAT | O_EXCL, mode);
  if (file < 0) return errno;
  path_ = std::move(path);
  fstat(file, &identity_);
  // This lock lasts until the last descriptor or mapping goes, however the process ends. The page
  // is never touched, and a child does not get it.
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  fcntl(file, F_OFD_SETLK, &lock);
  void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file, 0);
  if (page == MAP_FAILED) return 0;  // Then the descriptor must stay.
  madvise(lock_ = page, 1, MADV_DONTFORK);
  close(file);
  return 0;
}

int OwnFile::open_again() const {
  const int file = open_high(path_, 0);
  if (file < 0 || is_open_as(file)) return file;
  close(file);
  errno = ENOENT;
  return -1;
}

bool OwnFile::is_open_as(int descriptor) const {
  struct stat status {};
  return descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_ino == identity_.st_ino &&
         status.st_dev == identity_.st_dev;
}

// NFS would keep a file that is still open, under another name.
void OwnFile::remove() {
  if (lock_) munmap(std::exchange(lock_, nullptr), 1);
  if (!path_.empty()) unlink(path_.c_str());
  path_.clear();
}

}  // namespace mpireq::track
