/* Correct. Rank 0 has N live receives (argument; default 20000), one into each column of a
 * matrix, through a vector type. Expected: no findings; time in proportion to N.
 * Any MPI, 2 ranks, --check. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
enum { ROWS = 8 };
int main(int argc, char** argv) {
  int rank, n = argc > 1 ? atoi(argv[1]) : 20000;
  double* matrix = calloc((size_t)n * ROWS, sizeof *matrix);
  MPI_Request* req = malloc(n * sizeof *req);
  MPI_Datatype column;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Type_vector(ROWS, 1, n, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  double start = MPI_Wtime();
  for (int i = 0; rank == 0 && i < n; i++)
    MPI_Irecv(matrix + i, 1, column, 1, 0, MPI_COMM_WORLD, &req[i]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < n; i++) {
    if (rank == 0)
      MPI_Wait(&req[i], MPI_STATUS_IGNORE);
    else
      MPI_Send(matrix, ROWS, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("loop: %.2f s\n", MPI_Wtime() - start);
  MPI_Type_free(&column);
  MPI_Finalize();
  free(req);
  free(matrix);
  return 0;
}
