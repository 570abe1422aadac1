// An open file or folder.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

namespace mpireq::format {

class Descriptor {
 public:
  // Throws std::system_error.
  Descriptor(const std::string& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC)) {
    if (number_ < 0) throw std::system_error(errno, std::generic_category());
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

// Passing the limit on file size would end the process with SIGXFSZ. Sets errno if it says no.
inline bool may_grow_to(std::size_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

// The rest of a file, up to `most` bytes. Throws std::system_error.
inline std::string read_all(const Descriptor& file, std::size_t most) {
  std::string bytes;
  for (std::size_t filled = 0;;) {
    bytes.resize(std::min(most, std::max<std::size_t>(2 * filled, 65'536)));
    const ssize_t got = read(file.number(), bytes.data() + filled, bytes.size() - filled);
    if (got < 0) throw std::system_error(errno, std::generic_category());
    bytes.resize(filled += got);
    if (got == 0) return bytes;
  }
}

}  // namespace mpireq::format
