/* Each rank sends with its own tag and expects that tag back, so neither receive ever matches. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  double out = 1.0, in = 0.0;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int peer = 1 - rank, tag = 40 + rank;
  MPI_Irecv(&in, 1, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[0]); /* BLAME */
  MPI_Isend(&out, 1, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
  return 0;
}
