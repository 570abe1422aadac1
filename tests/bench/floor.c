/* The least that a tool does if it knows each call's stack and each live request: a floor for the
 * benchmark, as --tool floor LIBRARY. It checks nothing, reads no clock, and is not thread-safe.
 *
 *   mpicc -O2 -shared -fPIC -fno-omit-frame-pointer floor.c -o libfloor.so */
#include <mpi.h>
#include <stdint.h>

enum { WORDS = 12, SLOTS = 1 << 18 }; /* the workloads' stacks have that many return addresses */

struct Site {
  uintptr_t words[WORDS];
  uint32_t offsets[WORDS];
  long calls, bytes, changes;
};

struct Record {
  _Alignas(64) MPI_Request handle;
  struct Site* site;
  MPI_Comm comm;
  MPI_Datatype type;
  int count, peer, tag, live;
};

/* Not static, so that the compiler keeps the stores. */
struct Site sites[9];
struct Record records[SLOTS];
struct Site* volatile current;

static struct Record* record_of(MPI_Request handle) {
  return &records[((uintptr_t)handle >> (sizeof handle > sizeof(int) ? 9 : 0)) % SLOTS];
}

__attribute__((always_inline)) static inline void enter(struct Site* site, long bytes) {
  const uintptr_t* frame = __builtin_frame_address(0);
  uintptr_t difference = 0;
#pragma GCC unroll 12
  for (int at = 0; at < WORDS; ++at) difference |= frame[site->offsets[at]] ^ site->words[at];
  site->changes += difference != 0;
  site->calls += 1;
  site->bytes += bytes;
  current = site;
}

static int leave(int result) {
  current = 0;
  return result;
}

static void set_live(int count, const MPI_Request* requests, int live) {
  for (int at = 0; at < count; ++at) record_of(requests[at])->live = live;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  enter(&sites[0], count);
  const int result = PMPI_Isend(buffer, count, type, peer, tag, comm, request);
  *record_of(*request) = (struct Record){*request, &sites[0], comm, type, count, peer, tag, 1};
  return leave(result);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  enter(&sites[1], count);
  const int result = PMPI_Irecv(buffer, count, type, peer, tag, comm, request);
  *record_of(*request) = (struct Record){*request, &sites[1], comm, type, count, peer, tag, 1};
  return leave(result);
}

int MPI_Startall(int count, MPI_Request requests[]) {
  enter(&sites[2], 0);
  set_live(count, requests, 1);
  return leave(PMPI_Startall(count, requests));
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  enter(&sites[3], 0);
  set_live(1, request, 0);
  return leave(PMPI_Wait(request, status));
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  enter(&sites[4], 0);
  set_live(count, requests, 0);
  return leave(PMPI_Waitall(count, requests, statuses));
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  enter(&sites[5], record_of(*request)->live);
  return leave(PMPI_Test(request, flag, status));
}

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  enter(&sites[6], count);
  return leave(PMPI_Send(buffer, count, type, peer, tag, comm));
}

int MPI_Waitany(int count, MPI_Request requests[], int* index, MPI_Status* status) {
  enter(&sites[7], 0);
  return leave(PMPI_Waitany(count, requests, index, status));
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  enter(&sites[8], count);
  return leave(PMPI_Allreduce(in, out, count, type, op, comm));
}
