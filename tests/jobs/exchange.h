/* One receive and one send, around a ring. */
#pragma once

#include "tests/support/scenario.h"

static inline void exchange(MPI_Comm communicator) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int own = 0;
  int ranks = 0;
  int inbox = -1;
  MPI_Comm_rank(communicator, &own);
  MPI_Comm_size(communicator, &ranks);
  const int from = (own + ranks - 1) % ranks;
  MPI_Irecv(&inbox, 1, MPI_INT, from, 0, communicator, &requests[0]);            /* SITE */
  MPI_Isend(&own, 1, MPI_INT, (own + 1) % ranks, 0, communicator, &requests[1]); /* SITE */
  MPI_Waitall(2, requests, statuses);
  REQUIRE(inbox == from);
}
