/* Correct. Makes and frees N communicators (argument; default 300000) with
 * MPI_Comm_create_group, each with a tag of its own.
 * Expected: no findings; time in proportion to N. Any MPI, 2 ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  int rank, n = argc > 1 ? atoi(argv[1]) : 300000;
  MPI_Group self;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_group(MPI_COMM_SELF, &self);
  double start = MPI_Wtime();
  for (int tag = 0; tag < n; tag++) {
    MPI_Comm comm;
    MPI_Comm_create_group(MPI_COMM_WORLD, self, tag, &comm);
    MPI_Comm_free(&comm);
  }
  if (rank == 0) printf("loop: %.2f s\n", MPI_Wtime() - start);
  MPI_Group_free(&self);
  MPI_Finalize();
  return 0;
}
