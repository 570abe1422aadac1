/* Makes and completes requests for Fortran code. */
#include <mpi.h>

void receive_in_c(int* value, int peer, int tag, MPI_Fint* handle) {
  MPI_Request request;
  MPI_Irecv(value, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, &request); /* SITE */
  *handle = MPI_Request_c2f(request);
}

void wait_in_c(MPI_Fint* handle) {
  MPI_Request request = MPI_Request_f2c(*handle);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  *handle = MPI_Request_c2f(request);
}
