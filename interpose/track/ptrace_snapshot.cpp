#include "interpose/track/ptrace_snapshot.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace mpireq::track {

#if defined(__x86_64__)
namespace {

constexpr long restart_unless_handled = -514;  // the kernel's ERESTARTNOHAND

// The helper shares the rank's memory, and the thread-local variables of the thread that waits for
// it. It allocates nothing, and calls the kernel directly so that no sanitizer sees it.
struct HelperTask {
  enum class Outcome : std::uint8_t { failed, taken, forbidden, needs_permission };

  pid_t rank = getpid();
  pid_t thread = 0;
  std::span<std::byte> stack;
  user_regs_struct registers{};
  Outcome outcome = Outcome::failed;
};

long trace(long request, pid_t thread, const void* data = nullptr) {
  return syscall(SYS_ptrace, request, thread, nullptr, data);
}

// Yama guards this just as it does ptrace, but a debugger or a filter on ptrace does not.
bool may_read_rank(const HelperTask& task) {
  const iovec byte{task.stack.data(), 1};
  return syscall(SYS_process_vm_readv, task.rank, &byte, 1, &byte, 1, 0) == 1 || errno != EPERM;
}

// A thread in uninterruptible sleep does not stop. The helper's exit then lets it go.
bool await_stop(pid_t thread, int& status) {
  for (timespec pause{0, 30'000}; pause.tv_nsec < 125'000'000; pause.tv_nsec *= 2) {
    syscall(SYS_nanosleep, &pause, nullptr);
    const long found = syscall(SYS_wait4, thread, &status, __WALL | WNOHANG, nullptr);
    if (found != 0) return found == thread && WIFSTOPPED(status);
  }
  return false;
}

// The thread may have entered epoll_wait or its like just as it was stopped. A close() that fails
// has still closed.
void restart_interrupted_call(pid_t thread, user_regs_struct& registers) {
  const auto call = static_cast<long>(registers.orig_rax);
  if (call < 0 || call == SYS_close || static_cast<long>(registers.rax) != -EINTR) return;
  registers.rax = restart_unless_handled;
  trace(PTRACE_SETREGS, thread, &registers);
}

int run_helper(void* argument) {
  using enum HelperTask::Outcome;
  auto& task = *static_cast<HelperTask*>(argument);
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
  if (syscall(SYS_getppid) != task.rank) return 0;
  if (trace(PTRACE_SEIZE, task.thread) != 0) {
    if (errno != ESRCH) task.outcome = may_read_rank(task) ? forbidden : needs_permission;
    return 0;
  }
  int status = 0;
  if (trace(PTRACE_INTERRUPT, task.thread) != 0 || !await_stop(task.thread, status)) return 0;
  if (trace(PTRACE_GETREGS, task.thread, &task.registers) == 0) {
    restart_interrupted_call(task.thread, task.registers);
    task.stack = task.stack.first(read_memory(task.registers.rsp, task.stack));
    task.outcome = taken;
  }
  // If a signal for the program stopped it first, that is passed on.
  const long signal = status >> 16 == 0 ? WSTOPSIG(status) : 0;
  trace(PTRACE_DETACH, task.thread, reinterpret_cast<void*>(signal));
  return 0;
}

// With no exit signal, the helper raises no SIGCHLD and wait() does not see it. It shares the
// descriptors, since a copy would keep open what the program closes.
void start_and_await(HelperTask& task) {
  std::vector<std::byte> stack(131'072);
  const pid_t helper = clone(run_helper, stack.data() + stack.size(),
                             CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED, &task);
  if (helper < 0) task.outcome = HelperTask::Outcome::forbidden;
  while (helper > 0 && syscall(SYS_wait4, helper, nullptr, __WALL, nullptr) < 0 && errno == EINTR) {
  }
}

}  // namespace

bool resumes_after_stop(long system_call) {
  constexpr std::array<long, 11> calls{SYS_futex,  SYS_nanosleep, SYS_clock_nanosleep, SYS_poll,
                                       SYS_ppoll,  SYS_select,    SYS_pselect6,        SYS_wait4,
                                       SYS_waitid, SYS_pause,     SYS_restart_syscall};
  return std::ranges::count(calls, system_call) != 0;
}

PtraceResult snapshot_by_ptrace(pid_t thread) {
  using enum HelperTask::Outcome;
  ThreadSnapshot snapshot;
  snapshot.stack.resize(ThreadSnapshot::most_stack_bytes);
  HelperTask task{.thread = thread, .stack = snapshot.stack};
  start_and_await(task);
  // A process has one such setting, and cannot read it. MPI sets it to "any process" for its own
  // copies between ranks, so it is changed only once that is known not to be in force.
  if (task.outcome == needs_permission && prctl(PR_SET_PTRACER, task.rank, 0, 0, 0) == 0) {
    start_and_await(task);
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
  }
  if (task.outcome != taken) return {.forbidden = task.outcome != failed};

  const user_regs_struct& from = task.registers;
  const std::array values{from.r8,  from.r9,  from.r10, from.r11, from.r12, from.r13,
                          from.r14, from.r15, from.rdi, from.rsi, from.rbp, from.rbx,
                          from.rdx, from.rax, from.rcx, from.rsp, from.rip};
  static_assert(REG_R8 == 0 && REG_RIP == 16);
  std::ranges::copy(values, snapshot.registers.uc_mcontext.gregs);
  snapshot.stack.resize(task.stack.size());
  return {.snapshot = std::move(snapshot)};
}

#else

// On AArch64 a tracer cannot restart a call that its stop has cut short: the first argument is
// gone.
bool resumes_after_stop(long /*system_call*/) { return false; }
PtraceResult snapshot_by_ptrace(pid_t /*thread*/) { return {.forbidden = true}; }

#endif

}  // namespace mpireq::track
