#include <mpi.h>
#include <string.h>

static int edges[2];
static MPI_Request requests[2];

static void exchange(int is_clean) {
  MPI_Irecv(&edges[0], 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[0]);
  // PLANT
  if (is_clean) MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  exchange(argc == 4 && strcmp(argv[2], "") == 0 && strcmp(argv[3], "a;b") == 0);
  MPI_Finalize();
  return 0;
}
