/* Prints the size of its world, which shows whether a launcher connects its ranks. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
  int size;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("size %d\n", size);
  return MPI_Finalize();
}
