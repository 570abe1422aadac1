/* Loops that never end, and piles of requests. The argument picks one. */
#include <mpi.h>
#include <stdlib.h>

static void wait_any_by_hand(void) {
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  for (int next = 0, flag = 0;; next = (next + 1) % 3) {
    MPI_Test(&requests[next], &flag, MPI_STATUS_IGNORE); /* BY HAND */
  }
}

static void pile_up(int count, int completed) {
  MPI_Request* requests = calloc(count, sizeof(MPI_Request));
  int* values = calloc(count, sizeof(int));
  for (int i = 0; i < count; i++) {
    /* MPICH 4 ends a job at about 262,000 requests that are not yet complete. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
    const int peer = i < 150000 ? 0 : MPI_PROC_NULL;
#else
    const int peer = 0;
#endif
    MPI_Irecv(&values[i], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i]); /* PILE */
    if (peer == 0) MPI_Send(&count, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Waitall(completed, requests, MPI_STATUSES_IGNORE);
  free(requests);
  free(values);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc == 1) wait_any_by_hand();
  pile_up((int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10));
  return MPI_Finalize();
}
