/* Each rank sends to the next. The argument, if any, says what goes wrong: leak, hang or fail. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const char* fault = argc > 1 ? argv[1] : "";
  int rank, size, received;
  MPI_Request send;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &send);
  MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(fault, "hang") == 0) {
    printf("%d\n", (int)getpid());
    fflush(stdout);
    for (;;) pause();
  }
  if (!*fault) MPI_Wait(&send, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return strcmp(fault, "fail") == 0 ? 3 : 0;
}
