// Keeps the tool's own system calls from showing in the program.
#pragma once

#include <pthread.h>

#include <cerrno>

namespace mpireq::runtime {

// Within its scope errno is ours, and open() or write() cannot act on a pending cancellation.
class Discreet {
 public:
  Discreet() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  ~Discreet() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = error_;
  }
  Discreet(const Discreet&) = delete;
  Discreet& operator=(const Discreet&) = delete;

 private:
  int error_ = errno;
  int cancel_state_ = 0;
};

}  // namespace mpireq::runtime
