/* Correct. It completes a receive through the MPI library's own handle, and says how that went. */
#define _GNU_SOURCE
#include "tests/support/mpi_library.h"
#include "tests/support/scenario.h"

int main(void) {
  MPI_Request request;
  MPI_Status status;
  int in = 0, out = 7;
  start_world(NULL);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  __typeof__(&MPI_Wait) wait = dlsym(open_mpi_library(), "PMPI_Wait");

  MPI_Irecv(&in, 1, MPI_INT, 0, 0, WORLD, &request); /* BLAME */
  MPI_Send(&out, 1, MPI_INT, 0, 0, WORLD);
  puts(wait(&request, &status) == MPI_SUCCESS ? "completed" : "refused");
  return MPI_Finalize();
}
