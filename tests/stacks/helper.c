/* A library's helper, which all of a program's receives go through. */
#include <mpi.h>

volatile int keeps_frame;

void post(int tag) {
  static int value;
  MPI_Request request;
#ifndef OTHER_BUILD
  MPI_Irecv(&value, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &request); /* HELPER */
#else
  MPI_Irecv(&value, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &request); /* OTHER */
#endif
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  keeps_frame = tag;
}
