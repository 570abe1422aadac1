/* Correct. Each rank drains an array with null and inactive entries until
 * MPI_UNDEFINED, ignores all statuses, frees the communicator and datatype
 * early, passes an empty array, and polls an idle array between work items.
 * Expected report: no findings; per rank 2 requests created and completed and
 * 1 persistent request created and freed without a start. Where the last loop
 * takes a whole second, it gets a null-spin warning. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int rank, out[2] = {1, 2}, in[2], spare, which, flag, n, list[4], done = 0;
  MPI_Request req[4];
  MPI_Comm comm;
  MPI_Datatype pair;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  req[0] = MPI_REQUEST_NULL;
  MPI_Recv_init(&spare, 1, MPI_INT, 1 - rank, 9, MPI_COMM_WORLD, &req[1]);
  MPI_Irecv(in, 1, pair, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &req[2]);
  MPI_Isend(out, 1, pair, 1 - rank, 0, comm, &req[3]);
  MPI_Type_free(&pair);
  MPI_Comm_free(&comm);
  for (;;) {
    MPI_Waitany(4, req, &which, MPI_STATUS_IGNORE);
    if (which == MPI_UNDEFINED) break;
    done++;
  }
  MPI_Waitsome(4, req, &n, list, MPI_STATUSES_IGNORE);
  MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);
  MPI_Wait(&req[0], MPI_STATUS_IGNORE);
  volatile double work = 0;
  for (int item = 0; item < 100000; item++) {
    work += item;
    MPI_Testany(4, req, &which, &flag, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&req[1]);
  if (rank == 0) printf("done=%d waitsome_undefined=%d\n", done, n == MPI_UNDEFINED);
  MPI_Finalize();
  return 0;
}
