/* Preloaded into a real program, before mpireq. Rank 1 spins or crashes in its 20th reduction, as
 * FAULT says. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static volatile double residual = 1;
static double* volatile forces;

static __attribute__((noinline)) void never_converges(void) {
  while (residual > 0.5) residual *= 1.0;
}

static __attribute__((noinline)) void writes_to_null(void) { *forces = 1; }

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm communicator) {
  static int calls;
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (++calls == 20 && rank == 1) {
    strcmp(getenv("FAULT"), "spin") == 0 ? never_converges() : writes_to_null();
  }
  return PMPI_Allreduce(in, out, count, type, op, communicator);
}
