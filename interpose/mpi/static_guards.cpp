// Holds signals back while a function's static variable is initialised. A handler that jumped out
// of that, or called MPI within it, would leave the next call waiting for ever. The linker leads
// the back end's calls here.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

#include "interpose/runtime/errno_and_cancel_guard.hpp"

namespace {

constinit thread_local int initialisations = 0;  // they may nest
// The kernel's mask: a sigset_t would take 128 bytes of the scarce static storage of threads.
constinit thread_local std::uint64_t earlier_mask = 0;

void begin_initialisation() {
  if (initialisations == 0) {
    const sigset_t deferred = mpireq::runtime::signals_to_defer();
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &deferred, &earlier_mask, sizeof earlier_mask);
  }
  ++initialisations;
}

void end_initialisation() {
  if (--initialisations != 0) return;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &earlier_mask, nullptr, sizeof earlier_mask);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {

int __real___cxa_guard_acquire(std::uint64_t* guard);
void __real___cxa_guard_release(std::uint64_t* guard);
void __real___cxa_guard_abort(std::uint64_t* guard);

int __wrap___cxa_guard_acquire(std::uint64_t* guard) {
  begin_initialisation();
  const int must_initialise = __real___cxa_guard_acquire(guard);
  if (must_initialise == 0) end_initialisation();
  return must_initialise;
}

void __wrap___cxa_guard_release(std::uint64_t* guard) {
  __real___cxa_guard_release(guard);
  end_initialisation();
}

void __wrap___cxa_guard_abort(std::uint64_t* guard) {
  __real___cxa_guard_abort(guard);
  end_initialisation();
}
}
// NOLINTEND(bugprone-reserved-identifier)
