// A signal that has a handler is only noted, since the program may well survive it. If that handler
// ends the process, by another signal or by an exit, the notes tell which signal began it.
#include "interpose/front/signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "interpose/front/next_function.hpp"
#include "interpose/front/protected_run.hpp"
#include "interpose/front/signal_actions.hpp"
#include "interpose/front/signal_frame.hpp"
#include "interpose/front/signal_stacks.hpp"

namespace mpireq::front {
namespace {

SignalListener* listener = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::array<Delivery, 6> deliveries;
// As the handler of the latest began.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t blocked_in_handler = 0;

// Those that are not fatal, as bits.
std::uint64_t other_blocked_signals() {
  std::uint64_t blocked = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &blocked, sizeof blocked);
  for (const int signal : fatal_signals) blocked &= ~(std::uint64_t{1} << (signal - 1));
  return blocked;
}

void note(int signal, const siginfo_t& info, const ucontext_t& context) {
  blocked_in_handler = other_blocked_signals();
  const bool is_fault = info.si_code > 0;
  const Delivery delivery{signal,
                          info.si_code,
                          !is_fault && info.si_pid != getpid(),
                          is_fault ? reinterpret_cast<std::uintptr_t>(info.si_addr) : 0,
                          instruction_of(context),
                          stack_pointer_of(context),
                          &context};
  // A signal that its own handler has raised again arrives where the first did, and tells less.
  Delivery& latest = deliveries.front();
  if (!is_fault && !delivery.from_other_process && latest.signal == signal &&
      latest.instruction == delivery.instruction &&
      latest.stack_pointer == delivery.stack_pointer) {
    latest.context = &context;
    return;
  }
  std::shift_right(deliveries.begin(), deliveries.end(), 1);
  latest = delivery;
}

void tell(Outcome outcome, const ucontext_t& registers) {
  if (is_wrapping_actions()) listener(outcome, deliveries, registers);
}

// The same signal arrives again as the handler returns, so a core dump shows it and its registers.
void die_on_return(int signal, siginfo_t& info) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  restore_default_action(signal);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal, &info) != 0) {
    tgkill(getpid(), gettid(), signal);
  }
}

void watch(SignalListener* new_listener) {
  if (listener || !prepare_protected_runs()) return;
  listener = new_listener;
  start_providing_signal_stacks();
  start_wrapping_actions();
}

void before_exit() {
  // The handler of another signal, such as the launcher's SIGTERM, may have interrupted a handler
  // that was going to return.
  if (deliveries.front().signal == 0 || (other_blocked_signals() & ~blocked_in_handler) != 0)
    return;
  ucontext_t registers;
  getcontext(&registers);
  tell(Outcome::exits_soon, registers);
}

struct Continuation {
  sighandler_t handler;  // null, which SIG_DFL is, for none
  std::uintptr_t frame_distance;
};

}  // namespace

constinit const Signals signals{watch, before_exit, run_protected};

// See signal_entry.S.
extern "C" [[gnu::used]] Continuation mpireq_on_signal(int signal, siginfo_t* info,
                                                       ucontext_t* context, std::uintptr_t start,
                                                       std::size_t entry_number) {
  abandon_protected_run();
  const int error = errno;
  note(signal, *info, *context);
  const ProgramAction action = take_action(signal, entry_number);
  Continuation next{action.handler, 0};
  const SignalFrame frame(start, *info, *context);
  if (next.handler != SIG_DFL && signal == SIGSEGV && frame.changed_stacks() &&
      (!action.wants_alternate_stack || is_our_signal_stack(context->uc_stack))) {
    if (!frame.fits_on_interrupted_stack()) {
      next.handler = SIG_DFL;  // as the kernel would have decided
    } else if (!action.wants_alternate_stack) {
      next.frame_distance = frame.copy_to_interrupted_stack();
      deliveries.front().context = reinterpret_cast<const ucontext_t*>(
          reinterpret_cast<std::uintptr_t>(context) + next.frame_distance);
    }
  }
  if (next.handler == SIG_DFL) {
    tell(Outcome::dies, *context);
    die_on_return(signal, *info);
  } else if (signal == SIGABRT) {
    // If the handler returns, abort() ends the process in a way that we cannot see.
    tell(Outcome::may_die, *context);
  }
  errno = error;
  return next;
}

#define MPIREQ_EXITS(name)                                                    \
  MPIREQ_NEXT_FUNCTION(name, void(int))                                       \
  extern "C" [[gnu::visibility("default")]] void hook_##name(int) asm(#name); \
  void hook_##name(int status) {                                              \
    before_exit();                                                            \
    next_##name()(status);                                                    \
  }
MPIREQ_EXITS(_exit)
MPIREQ_EXITS(_Exit)

// AddressSanitizer calls this from its handler, which then exits by a system call of its own.
extern "C" [[gnu::visibility("default")]] void __asan_on_error() { before_exit(); }

}  // namespace mpireq::front
