/* Reaches one helper through stacks that are easy to confuse. Each line marked CALLS N must be in
 * the stacks of exactly N receives. */
#include <alloca.h>
#include <dlfcn.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline)) static void

void post(int tag);
static volatile int sink;

/* These two have frames of one size, so the helper runs at one stack address under both. */
FRAME left(void) {
  post(1); /* CALLS 100 */
  sink = 1;
}
FRAME right(void) {
  post(2); /* CALLS 50 */
  sink = 2;
}

FRAME recurse(int depth) {
  if (depth == 0) post(3); /* CALLS 40 */
  if (depth > 0) recurse(depth - 1);
  sink = depth;
}

/* Ends at the same address whatever lies above, and leaves old return addresses where they were. */
FRAME descend_to(const char* floor) {
  volatile char* room = alloca((size_t)((char*)__builtin_frame_address(0) - floor));
  room[0] = 0;
  post(4);
  sink = room[0];
}
FRAME shallow(const char* floor) {
  descend_to(floor); /* CALLS 10 */
  sink = 3;
}
FRAME deep(const char* floor) {
  volatile char untouched[512];
  untouched[0] = 0;
  descend_to(floor); /* CALLS 20 */
  sink = untouched[0];
}
FRAME choose(int which, const char* floor) {
  void (*const volatile ways[])(const char*) = {shallow, deep, deep};
  ways[which](floor);
  sink = which;
}

static ucontext_t home, fiber;
FRAME in_fiber(void) {
  for (;;) {
    post(5); /* CALLS 7 */
    swapcontext(&fiber, &home);
  }
}
FRAME run_fiber(void) {
  static char stack[1 << 18];
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = sizeof stack;
  makecontext(&fiber, in_fiber, 0);
  for (int i = 0; i < 7; i++) swapcontext(&home, &fiber);
}

static void* in_small_thread(void* unused) {
  post(6); /* CALLS 1 */
  sink = 4;
  return unused;
}
FRAME run_small_thread(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + 32768);
  if (pthread_create(&thread, &attributes, in_small_thread, NULL) != 0) abort();
  pthread_join(thread, NULL);
}

static void in_handler(int number) {
  post(number); /* CALLS 2 */
  sink = 5;
}

/* One call instruction, and so one stack, leads to several routines. */
FRAME call_through_pointer(void) {
  static __typeof__(&MPI_Isend) const volatile sends[] = {MPI_Isend, MPI_Issend, MPI_Isend};
  for (int i = 0; i < 30; i++) {
    MPI_Request request;
    sends[i % 3](NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

/* The second library lands where the first one was, with its code at the same offsets. */
FRAME open_in_turn(char** paths) {
  for (; *paths; paths++) {
    void* library = dlopen(*paths, RTLD_NOW);
    void (*loaded)(int) = NULL;
    *(void**)&loaded = dlsym(library, "post");
    loaded(7);
    dlclose(library);
  }
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  void (*const volatile sides[])(void) = {left, right, left};
  for (int i = 0; i < 150; i++) sides[i % 3]();
  for (int i = 0; i < 40; i++) recurse(i);
  for (int i = 0; i < 30; i++) choose(i % 3, (char*)__builtin_frame_address(0) - 4096);
  call_through_pointer();
  run_fiber();
  run_small_thread();
  signal(SIGUSR2, in_handler);
  for (int i = 0; i < 2; i++) raise(SIGUSR2);
  open_in_turn(argv + 1);
  return MPI_Finalize();
}
