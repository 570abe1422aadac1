/* Leaves a record of every type in its state, and hangs. */
#include "common.h"

SCENARIO(every_record) {
  MPI_Comm reversed;
  MPI_Datatype pair;
  MPI_Request requests[2], idle, shared;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Type_set_name(pair, "pair");
  SEND(size, 5, reversed);
  MPI_Send_init(out, 1, pair, rank, 3, reversed, &idle);
  MPI_Isend(out, 1, pair, MPI_PROC_NULL, 4, reversed, &shared);
  for (int step = 0; step < 3; ++step) {
    MPI_Irecv(in, 1, pair, rank, 40 + (step == 2), reversed, &requests[0]);
    MPI_Isend(out, 1, pair, rank, 40, reversed, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
