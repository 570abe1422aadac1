/* Workloads that are hard on remembered stacks, threads and the table, in the manner of
 * workloads.c.
 *
 *   mpirun -n 1 ./unkind NAME [COUNT]
 *
 * Prints "NAME NANOSECONDS KIBIBYTES": the median time per request, and the peak resident size. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define FRAME __attribute__((noinline)) static void

enum { ROUNDS = 7, BATCH = 1000 };

static volatile int keeps_frames;
static long count;

FRAME exchange(void) {
  static _Thread_local double sent, received;
  MPI_Request pair[2];
  MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[0]);
  MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[1]);
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

#define TEN(code) code code code code code code code code code code
#define THOUSAND(code) TEN(TEN(TEN(code)))

FRAME thousand_callers(void) {
  THOUSAND(exchange();)
  keeps_frames = 0;
}

/* One helper with 1,000 callers. */
static long callers(void) {
  for (int pass = 0; pass < 50; pass++) thousand_callers();
  return 2L * 50 * 1000;
}

/* 4,000 stacks into three routines: 12,000 sites. */
static long sites(void) {
  for (int pass = 0; pass < 12; pass++) {
    thousand_callers();
    thousand_callers();
    thousand_callers();
    thousand_callers();
    keeps_frames = pass;
  }
  return 2L * 12 * 4000;
}

FRAME descend(int depth) {
  exchange();
  if (depth > 1) descend(depth - 1);
  keeps_frames = depth;
}

static long recursion(void) {
  for (int pass = 0; pass < 250; pass++) descend(200);
  return 2L * 250 * 200;
}

static void* briefly(void* unused) {
  for (int i = 0; i < 10; i++) exchange();
  return unused;
}

/* A thousand threads, of twenty requests each. */
static long brief_threads(void) {
  for (int i = 0; i < 1000; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, briefly, NULL);
    pthread_join(thread, NULL);
  }
  return 20L * 1000;
}

static MPI_Request* requests;
static double* values;

static void post(long pairs) {
  for (long i = 0; i < pairs; i++) {
    MPI_Irecv(&values[i + 1], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[2 * i]);
    MPI_Isend(values, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[2 * i + 1]);
  }
}

static void* complete_batch(void* unused) {
  MPI_Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
  return unused;
}

/* Made in one thread and completed in another. */
static long handover_threads(void) {
  for (int pass = 0; pass < 50; pass++) {
    pthread_t thread;
    post(BATCH);
    pthread_create(&thread, NULL, complete_batch, NULL);
    pthread_join(thread, NULL);
  }
  return 2L * 50 * BATCH;
}

/* COUNT receives live at once, each with a handle of its own. */
static long live(void) {
  const long passes = count < 200000 ? 200000 / count : 1;
  for (long pass = 0; pass < passes; pass++) {
    for (long i = 0; i < count; i++) {
      MPI_Irecv(&values[i + 1], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    for (long i = 0; i < count; i++) MPI_Send(values, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Waitall((int)count, requests, MPI_STATUSES_IGNORE);
  }
  return passes * count;
}

/* COUNT requests in all, two at a time. */
static long total(void) {
  for (long i = 0; i <= count / 2 / ROUNDS; i++) exchange();
  return 2 + count / ROUNDS;
}

/* COUNT collectives in all, of changing sizes. */
static long collectives(void) {
  for (long i = 0; i <= count / ROUNDS; i++) {
    MPI_Bcast(values, (int)(i % 7), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }
  return 1 + count / ROUNDS;
}

/* COUNT communicators in all, each used and freed. */
static long communicators(void) {
  for (long i = 0; i <= count / ROUNDS; i++) {
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
  }
  return 1 + count / ROUNDS;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    long (*run)(void);
  } table[] = {{"callers", callers},
               {"sites", sites},
               {"recursion", recursion},
               {"brief-threads", brief_threads},
               {"handover-threads", handover_threads},
               {"live", live},
               {"total", total},
               {"collectives", collectives},
               {"communicators", communicators},
               {"start-and-finish", NULL}};
  size_t known = sizeof table / sizeof *table, chosen = 0;
  while (chosen < known && (argc < 2 || strcmp(argv[1], table[chosen].name) != 0)) chosen++;
  if (chosen == known) return fprintf(stderr, "usage: unkind NAME [COUNT]\n"), 2;
  count = argc > 2 ? strtol(argv[2], NULL, 10) : BATCH;
  const size_t room = table[chosen].run == live ? (size_t)count + 1 : 2 * BATCH + 1;
  requests = calloc(room, sizeof(MPI_Request));
  values = calloc(room, sizeof(double));

  int provided;
  double times[ROUNDS], begun = now_ns();
  MPI_Init_thread(&argc, &argv,
                  strstr(argv[1], "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  exchange();
  for (int round = 0; round < ROUNDS && table[chosen].run; round++) {
    const double start = now_ns();
    const long units = table[chosen].run();
    times[round] = (now_ns() - start) / (double)units;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  MPI_Finalize();
  if (table[chosen].run) qsort(times, ROUNDS, sizeof *times, ascending);
  printf("%s %.1f %ld\n", argv[1], table[chosen].run ? times[ROUNDS / 2] : now_ns() - begun,
         usage.ru_maxrss);
  return 0;
}
