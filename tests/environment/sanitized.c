/* For AddressSanitizer. Told so, it writes past its buffer, or leaks its array of requests. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void exchange(const char* fault) {
  MPI_Status statuses[2];
  MPI_Request* requests = calloc(2, sizeof *requests);
  int* numbers = calloc(2, sizeof *numbers);
  MPI_Irecv(&numbers[0], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]); /* SITE */
  MPI_Isend(&numbers[1], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]); /* SITE */
  MPI_Waitall(2, requests, statuses);
  ((volatile int*)numbers)[strcmp(fault, "overflow") == 0 ? 2 : 1] = 1;
  free(numbers);
  if (strcmp(fault, "leak") != 0) free(requests);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  exchange(argc > 1 ? argv[1] : "");
  return MPI_Finalize();
}
