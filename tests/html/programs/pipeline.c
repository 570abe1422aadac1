/* Three stages wait for each other in a circle, and all further ranks wait for the first. */
#include <mpi.h>

enum { READER, SOLVER, WRITER, MESH = 1, FIELD = 2, DONE = 3 };

int main(int argc, char** argv) {
  int rank;
  double data = 0;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == READER) {
    MPI_Recv(&data, 1, MPI_DOUBLE, WRITER, DONE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&data, 1, MPI_DOUBLE, SOLVER, MESH, MPI_COMM_WORLD);
  } else if (rank == SOLVER) {
    MPI_Irecv(&data, 1, MPI_DOUBLE, READER, MESH, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Send(&data, 1, MPI_DOUBLE, WRITER, FIELD, MPI_COMM_WORLD);
  } else if (rank == WRITER) {
    MPI_Probe(SOLVER, FIELD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Ssend(&data, 1, MPI_DOUBLE, READER, FIELD, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
