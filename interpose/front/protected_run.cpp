// A fault and the time limit both arrive as a fatal signal, whose handler abandons the work.
#include "interpose/front/protected_run.hpp"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

#include "interpose/front/signal_actions.hpp"
#include "interpose/front/signal_stacks.hpp"

namespace mpireq::front {
namespace {

constexpr int limit_seconds = 2;

// The thread whose turn it is owns all the rest.
constinit std::atomic<pid_t> running_thread;
stack_t run_stack;
ucontext_t caller, runner, way_out;
void (*current_work)(const void*);
const void* current_argument;
volatile bool started, working, finished;

// Raw system calls throughout: the C library's may allocate, or act on a cancellation.
bool take_turn() {
  const timespec millisecond{0, 1'000'000};
  const pid_t self = gettid();
  for (int tries = 0; tries < 3'000 * limit_seconds; ++tries) {
    pid_t holder = 0;
    if (running_thread.compare_exchange_strong(holder, self)) return true;
    if (holder == self) return false;
    syscall(SYS_nanosleep, &millisecond, nullptr);
  }
  return false;
}

// Returns the timer, or -1. Takes the signals that reach our handler out of `blocked`.
int start_timer(sigset_t& blocked) {
  sigevent event{};
  for (const int signal : fatal_signals) {
    if (signal == SIGABRT || !wrap_action(signal)) continue;
    sigdelset(&blocked, signal);
    if (event.sigev_signo == 0) event.sigev_signo = signal;
  }
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = gettid();
  int timer = -1;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0) return -1;
  const itimerspec limit{.it_value = {limit_seconds, 0}};
  syscall(SYS_timer_settime, timer, 0, &limit, nullptr);
  return timer;
}

void run() {
  // A second signal would overwrite the frame of the first there.
  const stack_t none{.ss_flags = SS_DISABLE};
  stack_t signal_stack = none;
  syscall(SYS_sigaltstack, &none, &signal_stack);
  sigset_t blocked = runner.uc_sigmask;
  const int timer = start_timer(blocked);
  getcontext(&way_out);
  if (!started && timer >= 0) {
    started = true;
    working = true;
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    current_work(current_argument);
    finished = true;
  }
  // While its signal can still arrive, so that none is left pending.
  syscall(SYS_timer_delete, timer);
  pthread_sigmask(SIG_SETMASK, &runner.uc_sigmask, nullptr);
  working = false;
  syscall(SYS_sigaltstack, &signal_stack, nullptr);
}

}  // namespace

bool prepare_protected_runs() {
  run_stack = map_stack();
  return run_stack.ss_sp != nullptr;
}

bool run_protected(void (*work)(const void*), const void* argument) {
  if (!take_turn()) return false;
  current_work = work;
  current_argument = argument;
  started = false;
  finished = false;
  getcontext(&runner);
  runner.uc_stack = run_stack;
  runner.uc_link = nullptr;
  sigfillset(&runner.uc_sigmask);
  makecontext(
      &runner, [] { run(), setcontext(&caller); }, 0);
  // Not swapcontext, of which AddressSanitizer prints a warning. Signals are blocked on both sides,
  // since setcontext changes the mask before it changes stacks.
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, &runner.uc_sigmask, &mask);
  volatile bool is_back = false;
  getcontext(&caller);
  if (!is_back) {
    is_back = true;
    setcontext(&runner);
  }
  const bool result = finished;
  running_thread = 0;
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return result;
}

void abandon_protected_run() {
  if (working && running_thread == gettid()) setcontext(&way_out);
}

}  // namespace mpireq::front
