/* A second PMPI tool, which counts sends and waits. By default it calls PMPI_X. With BY_DLSYM it
 * looks for the next one, with BOTH_NAMES it also defines PMPI_X, and with BY_DLOPEN it asks the
 * MPI library for its own. With BY_DLADDR it takes libmpireq.so for that library. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#if defined(BY_DLOPEN)
#include "tests/support/mpi_library.h"
#define REAL(name) ((__typeof__(&name))dlsym(open_mpi_library(), "P" #name))
#elif defined(BY_DLADDR)
static void* first_to_define_mpi(void) {
  Dl_info info;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &info);
  return dlopen(info.dli_fname, RTLD_LAZY);
}
#define REAL(name) ((__typeof__(&name))dlsym(first_to_define_mpi(), "P" #name))
#elif defined(BY_DLSYM) || defined(BOTH_NAMES)
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, "P" #name))
#else
#define REAL(name) P##name
#endif

static int sends;
static int waits;

static __attribute__((noinline)) int counted_wait(int count, MPI_Request* requests,
                                                  MPI_Status* statuses) {
  const int result = REAL(MPI_Waitall)(count, requests, statuses);
  ++waits;
  return result;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
              MPI_Comm communicator, MPI_Request* request) {
  const int result = REAL(MPI_Isend)(buffer, count, type, peer, tag, communicator, request);
  ++sends;
  return result;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  return counted_wait(count, requests, statuses);
}

#ifdef BOTH_NAMES
__typeof__(MPI_Isend) PMPI_Isend __attribute__((alias("MPI_Isend")));
__typeof__(MPI_Waitall) PMPI_Waitall __attribute__((alias("MPI_Waitall")));
#endif

static __attribute__((destructor)) void print_counts(void) {
  int finalized = 0;
  PMPI_Finalized(&finalized);
  if (finalized) printf("other tool: %d sends, %d waits\n", sends, waits);
}
