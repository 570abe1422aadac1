/* For AddressSanitizer. With an argument, it writes past its buffer after the exchange. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Init(&argc, &argv);
  int* numbers = calloc(2, sizeof *numbers);
  MPI_Irecv(&numbers[0], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]); /* SITE */
  MPI_Isend(&numbers[1], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]); /* SITE */
  MPI_Waitall(2, requests, statuses);
  ((volatile int*)numbers)[argc] = 1;
  free(numbers);
  return MPI_Finalize();
}
