/* Ways to crash. The line of each is marked with the scenario's name. */
#define _GNU_SOURCE
#include <assert.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/scenario.h"

static int* volatile nowhere;
static void (*volatile no_function)(void);
static volatile int zero, sink;

SCENARIO(raises) { sink = raise(SIGFPE); /* raises */ }

SCENARIO(asserts) { assert(zero); /* asserts */ }

SCENARIO(calls_null) {
  no_function(); /* calls_null */
  sink = 1;
}

/* On one line, as the stack may end at any of its instructions. */
/* clang-format off */
static int descend(volatile char* above) { volatile char room[200]; room[0] = *above; return zero ? 0 : descend(room) + room[0]; } /* overflows */
/* clang-format on */

static void* overflow(void* unused) {
  char start = 0;
  sink = descend(&start);
  return unused;
}

SCENARIO(overflows) { overflow(NULL); }

static void in_thread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}

static void* end_at_once(void* unused) { return unused; }

SCENARIO(overflows_in_thread) { in_thread(overflow); }
SCENARIO(overflows_in_later_thread) { in_thread(end_at_once), in_thread(overflow); }

SCENARIO(inside_mpi) {
  int total;
  MPI_Allreduce((void*)8, &total, 1, MPI_INT, MPI_SUM, WORLD); /* inside_mpi */
}

SCENARIO(inside_unwrapped) {
  int total;
  MPI_Reduce_local((void*)8, &total, 1, MPI_INT, MPI_SUM); /* inside_unwrapped */
}

static void bad_sum(void* in, void* out, int* count, MPI_Datatype* type) {
  sink = *nowhere; /* in_callback */
}

SCENARIO(in_callback) {
  MPI_Op op;
  int in = 0, out = 0;
  MPI_Op_create(bad_sum, 1, &op);
  MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
}

SCENARIO(inside_malloc) {
  char* volatile block = malloc(5000);
  char* volatile fence = malloc(5000);
  free(block);
  free(block); /* inside_malloc */
  free(fence);
}

static void fault_with(void (*handler)(int)) {
  signal(SIGSEGV, handler);
  sink = *nowhere; /* handler */
}

static void say(int number) { sink = write(1, "handled\n", 8); }
static void say_and_exit(int number) { say(number), exit(4); }
static void say_and_leave(int number) { say(number), _exit(5); }
static void say_and_abort(int number) { say(number), abort(); }
static void say_and_fault(int number) { say(number), *nowhere = 1; }
static void abort_job(int number) { MPI_Abort(WORLD, 6); }

SCENARIO(handler_exits) { fault_with(say_and_exit); }
SCENARIO(handler_leaves) { fault_with(say_and_leave); }
SCENARIO(handler_aborts) { fault_with(say_and_abort); }
SCENARIO(handler_aborts_job) { fault_with(abort_job); }

SCENARIO(handler_faults) {
  const struct sigaction once = {.sa_handler = say_and_fault,
                                 .sa_flags = SA_RESETHAND | SA_NODEFER};
  sigaction(SIGSEGV, &once, NULL);
  sink = *nowhere; /* handler_faults */
}

SCENARIO(abort_handler_returns) {
  signal(SIGABRT, say);
  abort(); /* abort_handler_returns */
}

/* As UCX does, where it finds the C library's own sigaction. */
int __sigaction(int number, const struct sigaction* action, struct sigaction* previous);
static struct sigaction earlier;

static void restore_and_raise(int number) {
  say(number);
  __sigaction(number, &earlier, NULL);
  raise(number);
}

SCENARIO(handler_gets_past_us) {
  struct sigaction action = {.sa_handler = restore_and_raise};
  signal(SIGSEGV, SIG_DFL);
  __sigaction(SIGSEGV, &action, &earlier);
  fault_with(restore_and_raise);
}

static sem_t locked;

static int stay(struct dl_phdr_info* info, size_t bytes, void* unused) {
  sem_post(&locked);
  for (;;) pause();
}

static void* hold_loader(void* unused) { return dl_iterate_phdr(stay, NULL), unused; }

SCENARIO(thread_holds_loader) {
  pthread_t thread;
  sem_init(&locked, 0, 0);
  pthread_create(&thread, NULL, hold_loader, NULL);
  sem_wait(&locked);
  fault_with(SIG_DFL);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
