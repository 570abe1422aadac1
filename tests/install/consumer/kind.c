/* Prints the kind of a request, which is known only if the library is loaded before MPI. */
#include <mpireq/mpireq.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Request request;
  int kind;
  MPI_Init(&argc, &argv);
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  puts(mpireq_request_kind(request, &kind) == MPIREQ_SUCCESS ? mpireq_kind_name(kind) : "absent");
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
