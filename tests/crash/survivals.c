/* Fatal signals that are no crash of the rank. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scenario.h"

static volatile char* page;
static volatile int faults;
static volatile double scratch = 3;
static const char* volatile handler_frame;
static sigjmp_buf back;

static int is_blocked(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, number);
}

static void nothing(int number) {}
static void jump_back(int number) { siglongjmp(back, 1); }

/* As a JVM handles a safepoint. */
static void open_page(int number, siginfo_t* info, void* context) {
  REQUIRE(info->si_addr == page && is_blocked(SIGUSR2) && is_blocked(SIGSEGV));
  REQUIRE(!is_blocked(SIGTERM));
  handler_frame = __builtin_frame_address(0);
  scratch = scratch * 1.5 / scratch;
  if (++faults == 1) raise(SIGURG); /* It has SA_ONSTACK, and must not overwrite our frame. */
  mprotect((void*)page, 1, PROT_READ | PROT_WRITE);
}

static void handle_pages(int flags) {
  struct sigaction action = {.sa_sigaction = open_page, .sa_flags = SA_SIGINFO | flags}, seen;
  sigaddset(&action.sa_mask, SIGUSR2);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGSEGV, NULL, &seen);
  REQUIRE(seen.sa_sigaction == open_page && (seen.sa_flags & SA_ONSTACK) == flags);
}

static void* touch_pages(void* unused) {
  const int before = faults;
  const double step = scratch;
  double sum = 0;
  for (int round = 0; round < 2000; ++round) {
    mprotect((void*)page, 1, PROT_NONE);
    sum += step;
    *page = 1;
  }
  const char* frame = __builtin_frame_address(0);
  REQUIRE(faults == before + 2000 && sum == 2000 * step);
  REQUIRE(handler_frame < frame && frame - handler_frame < 32768);
  return unused;
}

static void* use_own_signal_stack(void* unused) {
  static char room[65536];
  stack_t stack = {.ss_sp = room, .ss_size = sizeof room}, earlier;
  sigaltstack(&stack, &earlier);
  REQUIRE(earlier.ss_flags == SS_DISABLE);
  touch_pages(NULL);
  handle_pages(SA_ONSTACK);
  mprotect((void*)page, 1, PROT_NONE);
  *page = 1;
  REQUIRE(handler_frame > room && handler_frame < room + sizeof room);
  return unused;
}

static void in_thread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}

static void* signal_stack(void* unused) {
  stack_t stack;
  syscall(SYS_sigaltstack, NULL, &stack);
  return stack.ss_sp;
}

/* After a thread has ended, only one of two that live at once may get its signal stack. */
static void* compare_signal_stacks(void* unused) {
  pthread_t thread;
  void* other;
  pthread_create(&thread, NULL, signal_stack, NULL);
  pthread_join(thread, &other);
  REQUIRE(!other || other != signal_stack(NULL));
  return unused;
}

static void survive(void) {
  const struct sigaction other = {.sa_handler = nothing, .sa_flags = SA_ONSTACK};
  sigaction(SIGURG, &other, NULL);
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  handle_pages(0);
  touch_pages(NULL);
  in_thread(touch_pages);
  in_thread(use_own_signal_stack);
  in_thread(compare_signal_stacks);

  mprotect((void*)page, 1, PROT_NONE);
  REQUIRE(signal(SIGSEGV, jump_back) == (sighandler_t)(void*)open_page);
  if (!sigsetjmp(back, 1)) *page = 1;
  signal(SIGABRT, nothing);
  raise(SIGABRT);
  signal(SIGABRT, jump_back);
  if (!sigsetjmp(back, 1)) abort();

  int status;
  signal(SIGSEGV, SIG_DFL);
  const pid_t child = fork();
  if (child == 0) *page = 1;
  REQUIRE(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGSEGV);
  puts("survived");
  fflush(stdout);
}

SCENARIO(threads_finalize) { survive(); }
SCENARIO(threads_are_killed) { survive(), raise(SIGKILL); }
SCENARIO(threads_leave) { survive(), _exit(7); }

static void leave(int number) { _exit(8); }
static void await_termination(int number) { raise(SIGTERM); }

SCENARIO(threads_are_terminated_in_a_handler) {
  survive();
  signal(SIGTERM, leave);
  signal(SIGSEGV, await_termination);
  *page = 1;
}

/* Only once fork() has released malloc's locks, for which Open MPI's handler would wait. */
SCENARIO(is_sent_a_signal) {
  int forked[2];
  char byte = 0;
  REQUIRE(pipe(forked) == 0);
  if (fork() == 0) _exit(read(forked[0], &byte, 1) != 1 || kill(getppid(), SIGABRT) != 0);
  REQUIRE(write(forked[1], &byte, 1) == 1);
  for (;;) pause();
}

/* What the kernel says that the process catches. */
SCENARIO(shows_handlers) {
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    unsigned long long caught;
    if (sscanf(line, "SigCgt: %llx", &caught) != 1) continue;
    for (int bit = 0; bit < 31; ++bit) putchar(caught >> bit & 1 ? 'y' : 'n');
  }
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
