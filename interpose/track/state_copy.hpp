// A copy of the state in one of the user's folders, for readers on any host.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "interpose/track/own_file.hpp"

namespace mpireq::track {

// It is only ever written with pwrite(), which can do no worse than fail. For one thread at a time.
class StateCopy {
 public:
  // These two return errno's value.
  int create(std::string path) { return file_.create(std::move(path), 0644); }
  // Writes the blocks that have changed. If that fails, only the header is left: a mix of old and
  // new blocks could prove what never was.
  int update();

  // Hands it to the file system's server.
  void sync() const;

  void remove();
  bool exists() const { return !file_.path().empty(); }

 private:
  int write_changes();

  OwnFile file_;
  int descriptor_ = -1;
  std::vector<std::uint64_t> hashes_;  // of each block in the file
};

}  // namespace mpireq::track
