/* A line that ends in a comment with a check's name must get that finding, and no other line any.
 */
#pragma once

#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SELF MPI_COMM_SELF
#define IGNORE MPI_STATUS_IGNORE
#define CASE __attribute__((noinline)) static void
#define SEND(buffer, count, type) (post(), MPI_Send(buffer, count, type, 0, 0, SELF), finish())

static MPI_Request sink_request;

CASE post(void) {
  static void* sink; /* far from every buffer that is overrun */
  if (!sink) sink = malloc(1 << 20);
  MPI_Irecv(sink, 1 << 20, MPI_PACKED, 0, 0, SELF, &sink_request);
}

CASE finish(void) { MPI_Wait(&sink_request, IGNORE); }

/* Two ints, wherever they lie. */
static inline MPI_Datatype two_ints(const void* base, const void* first, const void* second) {
  const MPI_Aint places[] = {(MPI_Aint)first - (MPI_Aint)base, (MPI_Aint)second - (MPI_Aint)base};
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(2, 1, places, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}
