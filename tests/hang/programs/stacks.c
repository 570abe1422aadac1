/* Threads that stay outside MPI in various ways, until the file "go" appears.
 * Usage: stacks CASE [no_perf | no_ptrace]. The second forbids perf_event_open, or that and ptrace.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

static volatile int released;
static volatile sig_atomic_t child_signals;
static int go[2], full[2], sockets[2];
static char megabyte[1 << 20];

static void fail(const char* condition) {
  fprintf(stderr, "failed: %s (%s)\n", condition, strerror(errno));
  _exit(1);
}

static void forbid(int call) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, rules};
  EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void await_file(const char* name) {
  while (access(name, F_OK) != 0) EXPECT(usleep(20000) == 0); /* awaits */
}

static void* release(void* unused) {
  await_file("go");
  released = 1;
  return unused;
}

static void spin(void) {
  while (!released) continue; /* spins */
}

static void* in_loop(void* unused) {
  spin(); /* calls spin */
  return unused;
}

static void poll_for_go(void) {
  EXPECT(poll(&(struct pollfd){go[0], POLLIN, 0}, 1, 600000) == 1); /* in poll */
}

static void* in_poll(void* unused) {
  poll_for_go(); /* calls poll_for_go */
  return unused;
}

static void* in_epoll(void* unused) {
  struct epoll_event event = {.events = EPOLLIN};
  int set = epoll_create1(0);
  epoll_ctl(set, EPOLL_CTL_ADD, go[0], &event);
  EXPECT(epoll_wait(set, &event, 1, 600000) == 1); /* in epoll_wait */
  return unused;
}

static void* in_read(void* unused) {
  EXPECT(read(go[0], &(char){0}, 1) == 0); /* in read */
  return unused;
}

static void* in_write(void* unused) {
  EXPECT(write(full[1], megabyte, sizeof megabyte) == sizeof megabyte); /* in write */
  close(full[1]);
  return unused;
}

static void* in_recv(void* unused) {
  setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){600, 0},
             sizeof(struct timeval));
  EXPECT(recv(sockets[0], &(char){0}, 1, 0) == 0); /* in recv */
  return unused;
}

static void* in_sigtimedwait(void* set) {
  EXPECT(sigtimedwait(set, NULL, &(struct timespec){600, 0}) == SIGUSR2); /* in sigtimedwait */
  return NULL;
}

static void count_child_signal(int number) { child_signals += number == SIGCHLD; }

static void blocked(void) {
  void* (*const bodies[])(void*) = {in_sigtimedwait, in_loop,  in_poll, in_epoll,
                                    in_read,         in_write, in_recv};
  enum { count = sizeof bodies / sizeof *bodies };
  pthread_t threads[count];
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &set, NULL);
  signal(SIGCHLD, count_child_signal);
  EXPECT(pipe(go) == 0 && pipe(full) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  for (int index = 0; index < count; ++index) {
    pthread_create(&threads[index], NULL, bodies[index], &set);
  }
  release(NULL);
  close(go[1]);
  close(sockets[1]);
  pthread_kill(threads[0], SIGUSR2);
  for (char buffer[65536]; read(full[0], buffer, sizeof buffer) > 0;) continue;
  for (int index = 0; index < count; ++index) pthread_join(threads[index], NULL);
  EXPECT(child_signals == 0 && waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

/* The last rank loops, while any other waits for it. */
static void loop(int rank, int size) {
  pthread_t thread;
  pthread_create(&thread, NULL, release, NULL);
  if (rank == size - 1) in_loop(NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  pthread_join(thread, NULL);
}

static void* await_end(void* unused) {
  await_file("end_thread");
  return unused;
}

/* Leaves a pool idle. Later another thread ends, and then it goes on calling MPI. */
static void idle_pool(void) {
#pragma omp parallel num_threads(3)
  megabyte[omp_get_thread_num()] = 1;
  pthread_t thread;
  pthread_create(&thread, NULL, await_end, NULL);
  pthread_join(thread, NULL);
  await_file("go_on");
  while (access("go", F_OK) != 0) {
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(10000);
  }
}

/* The second thread is nearly always in the runtime, and yet it works. */
static void busy_pool(void) {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
      await_file("go");
      _exit(0);
    }
#pragma omp for schedule(dynamic) nowait
    for (long index = 0; index < 1L << 60; ++index) __asm__ volatile("");
  }
}

int main(int argc, char** argv) {
  int provided, rank, size;
  if (argc > 2) forbid(SYS_perf_event_open);
  if (argc > 2 && strcmp(argv[2], "no_ptrace") == 0) forbid(SYS_ptrace);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  struct rusage before, after;
  getrusage(RUSAGE_CHILDREN, &before);
  if (strcmp(argv[1], "blocked") == 0) blocked();
  if (strcmp(argv[1], "loop") == 0) loop(rank, size);
  if (strcmp(argv[1], "idle_pool") == 0) idle_pool();
  if (strcmp(argv[1], "busy_pool") == 0) busy_pool();
  getrusage(RUSAGE_CHILDREN, &after);
  puts(after.ru_nvcsw == before.ru_nvcsw ? "no helper" : "helper");
  MPI_Finalize();
  return 0;
}
