/* Rank 1 comes to an end, with a request pending, while the others wait for it. */
#include <signal.h>

#include "common.h"

static void prepare(void) {
  MPI_Request request;
  MPI_Irecv(&in[1], 1, MPI_INT, 0, 9, WORLD, &request); /* pending */
  MPI_Barrier(WORLD);
  if (rank != 1) RECEIVE(1, 5, WORLD); /* waits */
  be_slow();
}

SCENARIO(killed) {
  prepare();
  raise(SIGKILL);
}

SCENARIO(crashes) {
  prepare();
  *(volatile int*)(size_t)in[0] = 1;
}

SCENARIO(aborts) {
  prepare();
  MPI_Abort(WORLD, 7); /* aborts here */
}

SCENARIO(exits) {
  prepare();
  exit(3);
}

SCENARIO(refused) {
  prepare();
  SEND(size, 5, WORLD); /* refused here */
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
