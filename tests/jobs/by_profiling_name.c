/* Completes a request by a PMPI_ name, as the Fortran bindings do. */
#include <mpi.h>
#include <stddef.h>

int main(void) {
  MPI_Request request;
  MPI_Status status;
  MPI_Init(NULL, NULL);
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  PMPI_Waitall(1, &request, &status);
  return MPI_Finalize();
}
