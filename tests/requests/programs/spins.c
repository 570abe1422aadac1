/* null-spin, in programs that end. */
#include <time.h>

#include "tests/support/scenario.h"

static int data[1000];
static MPI_Request nulls[4] = {0};
static int index_found, flag;

static void make_null(void) {
  for (int i = 0; i < 4; i++) nulls[i] = MPI_REQUEST_NULL;
}

/* This thread's own, so that a busy machine does not cut a loop short. */
static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void work(double length) {
  for (const double start = seconds(); seconds() - start < length;) continue;
}

SCENARIO(short_spin_is_a_warning) {
  int count, indices[4];
  make_null();
  for (int i = 0; i < 5000; i++) {
    MPI_Waitsome(4, nulls, &count, indices, MPI_STATUSES_IGNORE);  // EXPECT null-spin warning 1+
  }
}

SCENARIO(ninety_nine_are_no_spin) {
  make_null();
  for (int round = 0; round < 50; round++) {
    for (int i = 0; i < 99; i++) MPI_Waitany(4, nulls, &index_found, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
  }
}

SCENARIO(many_empty_arrays_are_no_spin) {
  static MPI_Request arrays[1000];
  for (int i = 0; i < 1000; i++) arrays[i] = MPI_REQUEST_NULL;
  for (int i = 0; i < 1000; i++) MPI_Waitany(1, &arrays[i], &index_found, MPI_STATUS_IGNORE);
}

SCENARIO(work_between_calls_is_no_spin) {  // ONLY mpich-4
  make_null();
  for (const double start = seconds(); seconds() - start < 1.3; work(3e-4)) {
    MPI_Waitany(4, nulls, &index_found, MPI_STATUS_IGNORE);
    for (int i = 0; i < 200; i++) MPI_Test(&nulls[i % 4], &flag, MPI_STATUS_IGNORE);
  }
}

SCENARIO(polling_a_pending_request_is_no_spin) {  // ONLY mpich-4
  make_null();
  MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &nulls[2]);
  for (const double start = seconds(); seconds() - start < 1.3;) {
    for (int i = 0; i < 4; i++) MPI_Test(&nulls[i], &flag, MPI_STATUS_IGNORE);
  }
  MPI_Send(data + 1, 1, MPI_INT, 0, 0, WORLD);
  MPI_Wait(&nulls[2], MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
