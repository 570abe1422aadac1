/* Calls that MPI refuses on rank 1, or on a rank that is alone. */
#include <limits.h>

#include "common.h"

SCENARIO(large_tag) {
  int *bound, found;
  MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &found);
  if (rank == 1) SEND(0, *bound < INT_MAX ? *bound + 1 : -7, WORLD); /* large_tag fails */
}

SCENARIO(bad_rank) {
  if (rank == 1) SEND(size, 5, WORLD); /* bad_rank fails */
}

SCENARIO(short_wait) {
  MPI_Request request;
  if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 5, WORLD);
  if (rank == 0) return;
  MPI_Irecv(in, 1, MPI_INT, 0, 5, WORLD, &request); /* short_wait creates */
  MPI_Wait(&request, MPI_STATUS_IGNORE);            /* short_wait fails */
}

SCENARIO(short_waitall) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 6, WORLD);
  if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 7, WORLD);
  if (rank == 0) return;
  MPI_Irecv(&in[0], 1, MPI_INT, 0, 6, WORLD, &requests[0]);
  MPI_Irecv(&in[1], 1, MPI_INT, 0, 7, WORLD, &requests[1]); /* short_waitall creates */
  MPI_Waitall(2, requests, statuses);                       /* short_waitall fails */
}

SCENARIO(all_returned) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  large_tag();
  bad_rank();
  short_wait();
  short_waitall();
}

SCENARIO(bad_rank_alone) { SEND(size, 5, WORLD); }

SCENARIO(no_room_alone) { MPI_Bsend(out, 1 << 20, MPI_INT, 0, 5, WORLD); }

SCENARIO(null_start_alone) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Start(&request);
}

int main(int argc, char** argv) {
  start_world(argv[1]);
  run_scenario(argv[1]);
  /* Open MPI 4's launcher may crash if one rank aborts while another finalizes. */
  MPI_Barrier(WORLD);
  return MPI_Finalize();
}
