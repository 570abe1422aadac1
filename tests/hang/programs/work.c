/* Correct programs that keep MPI busy. */
#include <sys/resource.h>

#include "common.h"

enum { most = 40000 };
static MPI_Request requests[2 * most];

static void exchange(int count) {
  for (int at = 0; at < count; ++at) {
    MPI_Irecv(&in[at], 1, MPI_INT, (rank + size - 1) % size, 5, WORLD, &requests[2 * at]);
    MPI_Isend(&out[at], 1, MPI_INT, (rank + 1) % size, 5, WORLD, &requests[2 * at + 1]);
  }
  MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
}

/* Ever more requests at once, so that the state keeps growing. */
SCENARIO(until_go) {
  for (int step = 0, done = 0; !done; ++step) {
    exchange(1 + step * 37 % 3000);
    done = access("go", F_OK) == 0;
    MPI_Bcast(&done, 1, MPI_INT, 0, WORLD);
  }
}

/* Outgrows the first piece of its state. */
SCENARIO(grows) {
  exchange(1);
  be_slow();
  exchange(most);
  if (rank == 0) puts("done");
}

SCENARIO(grows_and_stays) {
  exchange(1);
  exchange(most);
  be_slow();
  if (rank == 0) puts("done");
}

static void await_other_rank(void) {
  fclose(fopen(rank == 0 ? "finalized-0" : "finalized-1", "w"));
  await_file(rank == 0 ? "finalized-1" : "finalized-0");
}

/* Neither of two ranks exits before both have tried to write their reports. */
SCENARIO(grows_and_lingers) {
  atexit(await_other_rank);
  grows();
}

/* Not before MPI_Init, which makes large files of its own. */
SCENARIO(grows_under_limit) {
  const struct rlimit limit = {300000, 300000};
  setrlimit(RLIMIT_FSIZE, &limit);
  grows_and_stays();
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
