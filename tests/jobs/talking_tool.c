/* A second PMPI tool that, as Darshan does, defines both names of MPI_Init and MPI_Finalize, and
 * within them communicates on a communicator of its own. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, "P" #name))

static MPI_Comm own;

int MPI_Init_thread(int* argc, char*** argv, int wanted, int* provided) {
  const int result = NEXT(MPI_Init_thread)(argc, argv, wanted, provided);
  PMPI_Comm_dup(MPI_COMM_WORLD, &own);
  return result;
}

int MPI_Finalize(void) {
  int rank;
  PMPI_Comm_rank(own, &rank);
  if (rank == 1) usleep(300000);
  PMPI_Barrier(own);
  PMPI_Comm_free(&own);
  return NEXT(MPI_Finalize)();
}

__typeof__(MPI_Init_thread) PMPI_Init_thread __attribute__((alias("MPI_Init_thread")));
__typeof__(MPI_Finalize) PMPI_Finalize __attribute__((alias("MPI_Finalize")));
