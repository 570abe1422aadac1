/* Hangs with polling loops and OpenMP threads, and correct programs that look like them. */
#include <omp.h>

#include "common.h"

static void poll_until_done(int count, MPI_Request* requests) {
  for (int left = count, index = 0; left > 0; index = (index + 1) % count) {
    int done = 0;
    if (requests[index] == MPI_REQUEST_NULL) continue;
    MPI_Test(&requests[index], &done, MPI_STATUS_IGNORE); /* POLL */
    left -= done;
  }
}

SCENARIO(both_poll) {
  MPI_Request request;
  MPI_Irecv(in, 1, MPI_INT, 1 - rank, 5, WORLD, &request);
  poll_until_done(1, &request);
  SEND(1 - rank, 5, WORLD);
}

SCENARIO(probe_with_another_tag) {
  int found = 0;
  if (rank == 0) SEND(1, 5, WORLD);
  while (rank == 1 && !found) MPI_Iprobe(0, 6, WORLD, &found, MPI_STATUS_IGNORE); /* PROBE */
  MPI_Barrier(WORLD);                                                             /* BARRIER */
}

/* Rank 0 answers rank 1 once rank 2 has spoken. Its latest test may be of either request. */
SCENARIO(polls_for_a_slow_rank_too) {
  MPI_Request requests[2];
  int done = 0;
  if (rank == 2) be_slow();
  if (rank == 1) RECEIVE(0, 5, WORLD);
  if (rank != 0) return (void)SEND(0, 5, WORLD);
  MPI_Irecv(in, 1, MPI_INT, 1, 5, WORLD, &requests[0]);
  MPI_Irecv(in + 1, 1, MPI_INT, 2, 5, WORLD, &requests[1]);
  while (!done) {
    int never = 0;
    MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
    MPI_Test(&requests[0], &never, MPI_STATUS_IGNORE);
    usleep(10000);
  }
  SEND(1, 5, WORLD);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) void compute(void) {
  for (volatile int step = 0; step < 5000000; ++step) continue;
}

SCENARIO(computes_between_polls) {
  MPI_Request request;
  int done = 0;
  MPI_Irecv(in, 1, MPI_INT, 1 - rank, 5, WORLD, &request);
  while (access("go", F_OK) != 0) {
    compute();
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  SEND(1 - rank, 5, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(threads_one_of_a_team_at_work) {
#pragma omp parallel num_threads(3)
  {
    if (omp_get_thread_num() == 0) RECEIVE(1 - rank, 5, WORLD);
    if (omp_get_thread_num() == 1) be_slow();
    if (omp_get_thread_num() == 1) SEND(1 - rank, 5, WORLD);
  }
}

SCENARIO(threads_task_at_work) {
#pragma omp parallel num_threads(3)
#pragma omp master
  {
#pragma omp task
    {
      be_slow();
      SEND(1 - rank, 5, WORLD);
    }
    RECEIVE(1 - rank, 5, WORLD);
  }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

SCENARIO(lock_taken_twice) {
  pthread_mutex_lock(&mutex);
  if (rank == 2) pthread_mutex_lock(&mutex); /* LOCK */
  MPI_Barrier(WORLD);
}

static void endless_sum(void* from, void* to, int* count, MPI_Datatype* type) {
  while (*(volatile int*)count > 0) continue; /* CALLBACK */
}

SCENARIO(stuck_in_a_callback) {
  MPI_Op sum;
  MPI_Op_create(endless_sum, 1, &sum);
  MPI_Reduce(out, in, 1, MPI_INT, sum, 0, WORLD);
  MPI_Barrier(WORLD);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
