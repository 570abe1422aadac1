/* Fixed MPI workloads for measuring a preloaded tool's overhead.
 *
 *   mpicc -O2 -g -pthread workloads.c -o workloads
 *   mpirun -n RANKS ./workloads NAME [SECONDS]
 *
 * Rank 0 prints "NAME NANOSECONDS": the median, over ROUNDS rounds, of the time
 * per unit. The table in main() gives each workload's ranks and unit. All calls
 * are made ten frames below main, as they would be in an application. Rounds
 * that end in the first SECONDS are a warm-up, and do not count. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 11, WINDOW = 64, MANY = 1000, BACKLOG = 100000, SIDE = 128 };

static int rank;
static double out[BACKLOG], in[BACKLOG];
static MPI_Request requests[2 * BACKLOG];

static long exchange_with_self(MPI_Comm comm) {
  double sent = 1, received;
  MPI_Request pair[2];
  for (int i = 0; i < 50000; i++) {
    MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, comm, &pair[0]);
    MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, comm, &pair[1]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
  }
  return 2 * 50000;
}

static long self(void) { return exchange_with_self(MPI_COMM_WORLD); }

static long persistent(void) {
  MPI_Recv_init(in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
  for (int i = 0; i < 50000; i++) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  return 2 * 50000;
}

static long poll_one(void) {
  int done;
  MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, requests);
  for (int i = 0; i < 100000; i++) MPI_Test(requests, &done, MPI_STATUS_IGNORE);
  MPI_Send(out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  return 100000;
}

static void post_receives(int count) {
  for (int i = 0; i < count; i++)
    MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
}

static void send_to_self(int count) {
  for (int i = 0; i < count; i++) MPI_Send(&out[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static long poll_many(void) {
  int done, index;
  post_receives(MANY);
  for (int i = 0; i < 5000; i++) MPI_Testany(MANY, requests, &index, &done, MPI_STATUS_IGNORE);
  send_to_self(MANY);
  MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
  return 5000;
}

static long drain(void) {
  int index;
  for (int pass = 0; pass < 10; pass++) {
    post_receives(MANY);
    send_to_self(MANY);
    for (int i = 0; i < MANY; i++) MPI_Waitany(MANY, requests, &index, MPI_STATUS_IGNORE);
  }
  return 10 * MANY;
}

static long backlog(void) {
  post_receives(BACKLOG);
  for (int i = 0; i < BACKLOG; i++)
    MPI_Isend(&out[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[BACKLOG + i]);
  MPI_Waitall(2 * BACKLOG, requests, MPI_STATUSES_IGNORE);
  return 2 * BACKLOG;
}

static void* thread_main(void* comm) {
  exchange_with_self(*(MPI_Comm*)comm);
  return NULL;
}

static long threads(void) {
  MPI_Comm comms[2];
  pthread_t other;
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  pthread_create(&other, NULL, thread_main, &comms[1]);
  long units = exchange_with_self(comms[0]);
  pthread_join(other, NULL);
  for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[i]);
  return 2 * units;
}

static long pingpong(void) {
  for (int i = 0; i < 20000; i++) {
    if (i % 2 == rank)
      MPI_Isend(out, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, requests);
    else
      MPI_Irecv(in, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  }
  return 20000;
}

static long rate(void) {
  for (int pass = 0; pass < 1000; pass++) {
    for (int i = 0; i < WINDOW; i++) {
      if (rank == 0)
        MPI_Isend(&out[i], 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[i]);
      else
        MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return 1000 * WINDOW;
}

static long allreduce(void) {
  for (int i = 0; i < 20000; i++) MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 20000;
}

static MPI_Win window = MPI_WIN_NULL; /* made in the first round, which the median leaves out */

static long put(void) {
  double* cells;
  if (window == MPI_WIN_NULL)
    MPI_Win_allocate(MANY * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &window);
  MPI_Win_lock_all(0, window);
  for (int i = 0; i < 2000 * WINDOW; i++) {
    MPI_Put(out, 1, MPI_DOUBLE, 1 - rank, i * 37 % MANY, 1, MPI_DOUBLE, window);
    if (i % WINDOW == WINDOW - 1) MPI_Win_flush(1 - rank, window);
  }
  MPI_Win_unlock_all(window);
  return 2000 * WINDOW;
}

static long halo(void) {
  static double grid[2][SIDE + 2][SIDE];
  int above = rank == 1 ? 0 : MPI_PROC_NULL, below = rank == 0 ? 1 : MPI_PROC_NULL;
  for (int step = 0; step < 1000; step++) {
    double(*old)[SIDE] = grid[step % 2], (*next)[SIDE] = grid[1 - step % 2];
    MPI_Irecv(old[0], SIDE, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(old[SIDE + 1], SIDE, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(old[SIDE], SIDE, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(old[1], SIDE, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int y = 1; y <= SIDE; y++)
      for (int x = 1; x < SIDE - 1; x++)
        next[y][x] = 1 + (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4;
  }
  return 1000;
}

static volatile int keeps_frames;

__attribute__((noinline)) static long below_frames(int frames, long (*run)(void)) {
  long units = frames ? below_frames(frames - 1, run) : run();
  keeps_frames = frames;
  return units;
}

static double now_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    long (*run)(void);
    int ranks;
  } table[] = {
      {"self", self, 1},             /* per request */
      {"persistent", persistent, 1}, /* per start of one request */
      {"poll", poll_one, 1},         /* per MPI_Test that finds nothing */
      {"pollmany", poll_many, 1},    /* per MPI_Testany over 1,000 that finds nothing */
      {"drain", drain, 1},           /* per request, MPI_Waitany over 1,000 */
      {"backlog", backlog, 1},       /* per request, 200,000 outstanding */
      {"threads", threads, 1},       /* per request, two threads */
      {"pingpong", pingpong, 2},     /* per one-way 8-byte message */
      {"rate", rate, 2},             /* per message, windows of 64 */
      {"allreduce", allreduce, 2},   /* per MPI_Allreduce of 8 bytes */
      {"put", put, 2},               /* per MPI_Put of 8 bytes, a flush after each 64 */
      {"halo", halo, 2},             /* per step of a 128 x 128 stencil */
  };
  size_t count = sizeof table / sizeof *table, chosen = 0;
  while (chosen < count && (argc < 2 || strcmp(argv[1], table[chosen].name))) chosen++;
  if (chosen == count) return fprintf(stderr, "usage: workloads NAME [SECONDS]\n"), 2;

  int provided, size;
  MPI_Init_thread(&argc, &argv,
                  table[chosen].run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size != table[chosen].ranks) {
    fprintf(stderr, "%s needs %d ranks\n", argv[1], table[chosen].ranks);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  double times[ROUNDS];
  const double warm_up_end = now_ns() + (argc > 2 ? strtod(argv[2], NULL) * 1e9 : 0);
  for (int round = 0, warming_up = 1; round < ROUNDS; round += !warming_up) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now_ns();
    long units = below_frames(8, table[chosen].run);
    times[round] = (now_ns() - start) / units;
    if (!warming_up) continue;
    warming_up = now_ns() < warm_up_end;
    MPI_Bcast(&warming_up, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  qsort(times, ROUNDS, sizeof *times, ascending);
  if (rank == 0) printf("%s %.1f\n", argv[1], times[ROUNDS / 2]);
  if (window != MPI_WIN_NULL) MPI_Win_free(&window);
  MPI_Finalize();
  return 0;
}
