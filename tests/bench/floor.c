/* The least work that mpireq's promises take: a floor for the benchmark, as --tool floor LIBRARY.
 *
 *   mpicc -O2 -shared -fPIC -fno-omit-frame-pointer -ftls-model=initial-exec floor.c -o libfloor.so
 *
 * Each call finds its site and compares the stack, compares its arguments with the site's last,
 * counts itself, and shows while it lasts. A call that can block looks for a tick of the clock, and
 * each request has a record. With -DCHECK it also logs each call, gives each request a handle of
 * its own, keeps the bounds of buffers and sums those that are sent; that build can run only self,
 * backlog and halo.
 *
 * All else is left out: it reads no cycle counter, its tables have no collisions, and whatever
 * would need a closer look is only counted. */
#include <execinfo.h>
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef CHECK
#define CHECK 0
#endif
#define INLINE __attribute__((always_inline)) static inline

enum { WORDS = 16, SITES = 1024, SLOTS = 1 << 18, LOG_BYTES = 1 << 16 };

struct Site {
  const uintptr_t* frame;
  uintptr_t caller;
  long calls, completed, oddities;
  MPI_Comm comm;
  MPI_Datatype type;
  int count, peer, tag, depth;
  uint32_t offsets[WORDS];
  uintptr_t words[WORDS];
};

struct Record {
  _Alignas(64) MPI_Request handle;
  MPI_Request own; /* MPI's, where `handle` is ours */
  struct Site* site;
  const double* buffer;
  double sum;
  int count, peer, tag, live;
};

struct Thread {
  struct Site* volatile current;
  long tick;
  unsigned logged, tokens;
  const double* last_buffer;
  struct Site sites[SITES];
  unsigned char log[LOG_BYTES + 32];
  MPI_Request known[SLOTS];
  struct Record* awaited[SLOTS];
  struct Record records[SLOTS];
};

static _Thread_local struct Thread* thread;
static volatile long coarse_clock; /* stands for the kernel's */

/* Finds where the return addresses lie, but for the C library's three outermost. */
__attribute__((noinline)) static void learn(struct Site* site, const uintptr_t* frame) {
  void* addresses[WORDS + 3];
  const int count = backtrace(addresses, WORDS + 3);
  int next = 0;
  while (next < count && (uintptr_t)addresses[next++] != frame[1]) continue;
  *site = (struct Site){.frame = frame, .caller = frame[1]};
  for (uint32_t offset = 2; next < count - 3; ++offset) {
    if (frame[offset] != (uintptr_t)addresses[next]) continue;
    site->offsets[site->depth] = offset;
    site->words[site->depth++] = (uintptr_t)addresses[next++];
  }
  if (site->depth % 2) site->offsets[site->depth] = 1, site->words[site->depth++] = frame[1];
}

INLINE void put(struct Thread* own, const void* bytes, size_t size) {
  if (!CHECK) return;
  memcpy(&own->log[own->logged], bytes, size);
  own->logged = (own->logged + size) % LOG_BYTES;
}

INLINE struct Site* enter(void) {
  const uintptr_t* frame = __builtin_frame_address(0);
  if (__builtin_expect(!thread, 0)) {
    thread = (struct Thread*)(((uintptr_t)calloc(1, sizeof *thread + 64) + 63) & -(uintptr_t)64);
  }
  struct Site* site = &thread->sites[(frame[1] + (uintptr_t)frame / 16) % SITES];
  uintptr_t difference = (site->caller ^ frame[1]) | (site->frame != frame);
  for (long at = 0; at < site->depth; at += 2) {
    difference |= (frame[site->offsets[at]] ^ site->words[at]) |
                  (frame[site->offsets[at + 1]] ^ site->words[at + 1]);
  }
  if (__builtin_expect(difference || thread->current, 0)) learn(site, frame);
  site->calls += 1;
  thread->current = site;
  put(thread, &site->caller, 4);
  return site;
}

INLINE struct Site* enter_with(int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  struct Site* site = enter();
  if (__builtin_expect(site->count != count || site->type != type || site->peer != peer ||
                           site->tag != tag || site->comm != comm,
                       0)) {
    site->count = count, site->type = type, site->peer = peer, site->tag = tag, site->comm = comm;
  }
  put(thread, &site->count, 12);
  return site;
}

INLINE int leave(int result) {
  put(thread, &result, 2);
  thread->current = NULL;
  return result;
}

INLINE void look_for_tick(struct Site* site) {
  if (coarse_clock != thread->tick) site->oddities += 1;
}

INLINE struct Record* record_of(MPI_Request handle) {
  return &thread->records[((uintptr_t)handle >> (sizeof handle > sizeof(int) ? 9 : 0)) % SLOTS];
}

INLINE double sum_of(const double* buffer, int count) {
  double sum = 0;
  for (int at = 0; CHECK && at < count; ++at) sum += buffer[at];
  return sum;
}

/* Every buffer of the workloads holds doubles. */
INLINE int created(int result, struct Site* site, MPI_Request* request, const double* buffer,
                   int sends) {
  MPI_Request own = *request;
  if (CHECK) {
    const uintptr_t number = thread->tokens++ % (SLOTS - 1) + 1;
    *request = (MPI_Request)(number << (sizeof own > sizeof(int) ? 9 : 0));
    site->oddities += buffer == thread->last_buffer;
    thread->last_buffer = buffer;
  }
  *record_of(*request) = (struct Record){*request,
                                         own,
                                         site,
                                         sends ? buffer : NULL,
                                         sends ? sum_of(buffer, site->count) : 0,
                                         site->count,
                                         site->peer,
                                         site->tag,
                                         1};
  put(thread, request, 2);
  return leave(result);
}

/* MPI erases the handle that it completes, so the array must be known before the call. */
INLINE void take_in(struct Site* site, int count, MPI_Request* requests) {
  struct Thread* own = thread;
  if (!CHECK && count > 8 && memcmp(requests, own->known, count * sizeof *requests) == 0) return;
  for (int at = 0; at < count; ++at) {
    if (!CHECK && requests[at] == own->known[at]) continue;
    struct Record* record = own->awaited[at] = record_of(own->known[at] = requests[at]);
    if (record->handle != requests[at]) site->oddities += 1;
    if (CHECK) requests[at] = record->own;
  }
}

INLINE void complete(const MPI_Request* requests, int at) {
  struct Record* record = thread->awaited[at];
  if (record->site) record->site->completed += 1;
  if (CHECK && record->buffer)
    record->site->oddities += sum_of(record->buffer, record->count) != record->sum;
  put(thread, &record, 2);
  record->live = 0;
  thread->known[at] = requests[at];
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  struct Site* site = enter_with(count, type, peer, tag, comm);
  return created(PMPI_Isend(buffer, count, type, peer, tag, comm, request), site, request, buffer,
                 1);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  struct Site* site = enter_with(count, type, peer, tag, comm);
  return created(PMPI_Irecv(buffer, count, type, peer, tag, comm, request), site, request, buffer,
                 0);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  struct Site* site = enter();
  take_in(site, count, requests);
  look_for_tick(site);
  const int result = PMPI_Waitall(count, requests, statuses);
  look_for_tick(site);
  for (int at = 0; at < count; ++at) complete(requests, at);
  return leave(result);
}

/* The workloads that are measured under --check need none of the rest. */
#if !CHECK
int MPI_Startall(int count, MPI_Request requests[]) {
  struct Site* site = enter();
  take_in(site, count, requests);
  for (int at = 0; at < count; ++at) site->oddities += thread->awaited[at]->live++;
  return leave(PMPI_Startall(count, requests));
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  struct Site* site = enter();
  take_in(site, 1, request);
  look_for_tick(site);
  const int result = PMPI_Wait(request, status);
  look_for_tick(site);
  complete(request, 0);
  return leave(result);
}

int MPI_Waitany(int count, MPI_Request requests[], int* index, MPI_Status* status) {
  struct Site* site = enter();
  take_in(site, count, requests);
  look_for_tick(site);
  const int result = PMPI_Waitany(count, requests, index, status);
  look_for_tick(site);
  complete(requests, *index);
  return leave(result);
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  take_in(enter(), 1, request);
  const int result = PMPI_Test(request, flag, status);
  if (*flag) complete(request, 0);
  return leave(result);
}

int MPI_Testany(int count, MPI_Request requests[], int* index, int* flag, MPI_Status* status) {
  take_in(enter(), count, requests);
  const int result = PMPI_Testany(count, requests, index, flag, status);
  if (*flag) complete(requests, *index);
  return leave(result);
}

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  struct Site* site = enter_with(count, type, peer, tag, comm);
  look_for_tick(site);
  const int result = PMPI_Send(buffer, count, type, peer, tag, comm);
  look_for_tick(site);
  return leave(result);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  struct Site* site = enter_with(count, type, (int)(uintptr_t)op, 0, comm);
  look_for_tick(site);
  const int result = PMPI_Allreduce(in, out, count, type, op, comm);
  look_for_tick(site);
  return leave(result);
}
#endif
