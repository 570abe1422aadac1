/* Leaks three sends on each rank, through an inlined helper. Given an argument, it then dies. */
#include <mpi.h>
#include <signal.h>

#ifndef TAG
#define TAG 7
#endif

static int edge;

static inline __attribute__((always_inline)) void post(int peer, MPI_Request* request) {
  MPI_Isend(&edge, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, request); /* BLAME */
}

__attribute__((noinline)) void exchange(int rank, int size) {
  for (int round = 0; round < 3; ++round) {
    MPI_Request request;
    int received = 0;
    post((rank + 1) % size, &request); /* BLAME */
    MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  exchange(rank, size); /* BLAME */
  if (argc > 1) raise(SIGKILL);
  MPI_Finalize();
  return 0;
}
