/* Rank 1 comes to an end, with a request pending, while the others wait for it. */
#include <signal.h>

#include "cases.h"

static void prepare(void) {
  MPI_Request request;
  MPI_Irecv(&in[1], 1, MPI_INT, 0, 9, WORLD, &request); /* pending */
  MPI_Barrier(WORLD);
  if (rank != 1) RECEIVE(1, 5, WORLD); /* waits */
  be_slow();
}

static void killed(void) {
  prepare();
  raise(SIGKILL);
}

static void crashes(void) {
  prepare();
  *(volatile int*)(size_t)in[0] = 1;
}

static void aborts(void) {
  prepare();
  MPI_Abort(WORLD, 7); /* aborts here */
}

static void exits(void) {
  prepare();
  exit(3);
}

static void refused(void) {
  prepare();
  SEND(size, 5, WORLD); /* refused here */
}

int main(int argc, char** argv) {
  const struct Case cases[] = {CASE(killed), CASE(crashes), CASE(aborts), CASE(exits),
                               CASE(refused)};
  return run_case(argc, argv, cases);
}
