/* What the programs here share. Rank 0 mostly sends, and rank 1 receives. */
#ifndef MPIREQ_TESTS_MATCHING_COMMON_H
#define MPIREQ_TESTS_MATCHING_COMMON_H

#include "tests/support/scenario.h"

#define IGNORE MPI_STATUS_IGNORE

static MPI_Comm comm;
/* Raw storage, for any datatype. */
static _Alignas(double) char out[512][sizeof(double)], in[512][sizeof(double)];

/* Runs a case on a communicator of its own, which is kept: a message may be left in it. */
static inline void run(void (*scenario)(void)) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  scenario();
  MPI_Barrier(MPI_COMM_WORLD);
}

static inline MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

static inline MPI_Datatype row(int count, MPI_Datatype of) {
  MPI_Datatype type;
  MPI_Type_contiguous(count, of, &type);
  return committed(type);
}

static inline MPI_Datatype pair(int count, MPI_Datatype first, MPI_Datatype second) {
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){count, 1}, (MPI_Aint[]){0, 1024},
                         (MPI_Datatype[]){first, second}, &type);
  return committed(type);
}

/* Between the even and the odd ranks, where rank 0's peer 0 is rank 1 and the other way round. */
static inline MPI_Comm bridge(void) {
  MPI_Comm half;
  MPI_Comm both;
  MPI_Comm_split(comm, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, comm, 1 - rank % 2, 9, &both);
  return both;
}

#endif
