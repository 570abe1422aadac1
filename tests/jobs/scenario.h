/* What the programs here share. Each holds scenarios, and runs the one that its argument names. */
#ifndef MPIREQ_TESTS_JOBS_SCENARIO_H
#define MPIREQ_TESTS_JOBS_SCENARIO_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define SCENARIO(name) (argc > 1 && strcmp(argv[1], #name) == 0 ? name() : (void)0)

static inline void fail(const char* condition, int line) {
  fprintf(stderr, "line %d: expected %s\n", line, condition);
  _Exit(1);
}

/* One receive and one send, around a ring. */
static inline void exchange(MPI_Comm communicator) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int rank = 0;
  int size = 0;
  int inbox = -1;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &size);
  const int from = (rank + size - 1) % size;
  MPI_Irecv(&inbox, 1, MPI_INT, from, 0, communicator, &requests[0]);             /* SITE */
  MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, communicator, &requests[1]); /* SITE */
  MPI_Waitall(2, requests, statuses);
  EXPECT(inbox == from);
}

#endif
