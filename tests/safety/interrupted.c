/* A signal handler that finds the thread in mpireq's own code, and there leaves in one way or
 * other.
 *
 *   interrupted WAY SEED */
#define _GNU_SOURCE
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <ucontext.h>

#include "tests/support/scenario.h"

static uintptr_t tool_begin, tool_end;
static volatile sig_atomic_t hits_left;
static const char* way;
static sigjmp_buf recover;

static int find_tool(struct dl_phdr_info* file, size_t info_size, void* unused) {
  for (int at = 0; strstr(file->dlpi_name, "/lib/mpireq/") && at < file->dlpi_phnum; ++at) {
    const ElfW(Phdr)* segment = &file->dlpi_phdr[at];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
    tool_begin = file->dlpi_addr + segment->p_vaddr;
    tool_end = tool_begin + segment->p_memsz;
  }
  return 0;
}

static void on_alarm(int number, siginfo_t* info, void* context) {
#ifdef __x86_64__
  const uintptr_t place = ((ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
#else
  const uintptr_t place = ((ucontext_t*)context)->uc_mcontext.pc;
#endif
  if (place < tool_begin || place >= tool_end || --hits_left != 0) return;
  if (strcmp(way, "abort") == 0) MPI_Abort(WORLD, 7);
  if (strcmp(way, "jump") == 0) siglongjmp(recover, 1);
  exit(7);
}

/* Nothing is ever pending within MPI, so it can be finalized at any point. */
static void use_requests(void) {
  static int value;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void clean_up(void) {
  use_requests();
  MPI_Finalize();
}

int main(int argc, char** argv) {
  const struct sigaction action = {.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO | SA_RESTART};
  const struct itimerval often = {{0, 200}, {0, 200}};
  sigset_t alarm_only;
  way = argv[1];
  hits_left = 1 + (int)strtol(argv[2], NULL, 10);
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarm_only, NULL); /* MPI's threads inherit that */
  MPI_Init(&argc, &argv);
  dl_iterate_phdr(find_tool, NULL);
  REQUIRE(tool_end != 0);
  if (strcmp(way, "abort") != 0) atexit(clean_up);
  sigaction(SIGALRM, &action, NULL);
  sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
  if (sigsetjmp(recover, 1)) return 7;
  setitimer(ITIMER_REAL, &often, NULL);
  for (;;) use_requests();
}
