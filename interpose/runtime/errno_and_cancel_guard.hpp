// Keeps the tool's slow paths and system calls from showing in the program.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

#include "interpose/runtime/checkers.hpp"

namespace mpireq::runtime {

// All but those that cannot wait: if blocked, they end the process with no handler.
inline sigset_t signals_to_defer() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS}) {
    sigdelset(&signals, fault);
  }
  return signals;
}

// Within its scope errno is ours, and open() or write() cannot act on a pending cancellation.
// Signals wait, so no handler finds a lock of ours held or a table half changed.
class ErrnoAndCancelGuard {
 public:
  ErrnoAndCancelGuard() {
    if (depth > 0) {
      ++depth;
      return;
    }
    const sigset_t deferred = signals_to_defer();
    pthread_sigmask(SIG_BLOCK, &deferred, &mask_);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
    mute_valgrind(true);
    depth = 1;
  }

  ~ErrnoAndCancelGuard() {
    if (--depth == 0) {
      mute_valgrind(false);
      pthread_setcancelstate(cancel_state_, nullptr);
      pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    }
    errno = error_;
  }

  ErrnoAndCancelGuard(const ErrnoAndCancelGuard&) = delete;
  ErrnoAndCancelGuard& operator=(const ErrnoAndCancelGuard&) = delete;

 private:
  static inline constinit thread_local int depth = 0;

  int error_ = errno;
  int cancel_state_ = 0;
  sigset_t mask_;
};

}  // namespace mpireq::runtime
