// A file that a rank has created, and that shows by a lock that the rank is alive.
#pragma once

#include <sys/stat.h>

#include <span>
#include <string>

namespace mpireq::track {

// A program may close any descriptor, and get the same number for a file of its own. So the lock is
// held by a mapping, and a descriptor is checked before each use.
class OwnFile {
 public:
  // Never follows a link and never overwrites. Returns errno's value.
  int create(std::string path, mode_t mode);

  // For writing; negative, with errno set, if the path has come to name another file.
  int open_again() const;
  bool is_open_as(int descriptor) const;

  void remove();

  const std::string& path() const { return path_; }  // empty unless it was created

 private:
  std::string path_;
  struct stat identity_ {};
  void* lock_ = nullptr;
};

// Returns errno's value.
int write_at(int file, std::span<const std::byte> bytes, std::size_t offset);

}  // namespace mpireq::track
