/* Clean under valgrind and ThreadSanitizer. Threads come and go, reach MPI by stacks that differ
 * above frames with unset words, and send bytes that include padding. */
#include <pthread.h>

#include "tests/support/scenario.h"

enum { THREADS = 3, REQUESTS = 12 };

struct Padded {
  char letter;
  double value;
};

__attribute__((noinline)) static void exchange(int tag) {
  struct Padded *sent = malloc(sizeof *sent), received;
  MPI_Request requests[REQUESTS];
  sent->letter = 'a';
  sent->value = 1;
  for (int at = 0; at < REQUESTS; ++at) requests[at] = MPI_REQUEST_NULL;
  /* A sanitizer does not see how MPI orders the threads that copy each other's messages. */
  const int peer = tag == THREADS ? 0 : MPI_PROC_NULL;
  MPI_Irecv(&received, sizeof received, MPI_BYTE, peer, tag, MPI_COMM_SELF, &requests[0]);
  MPI_Isend(sent, sizeof *sent, MPI_BYTE, peer, tag, MPI_COMM_SELF, &requests[1]);
  MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
  free(sent);
}

/* The two reach exchange() at the same depth, with their return addresses in different places. */
#define PADDED(name, words, inner)                      \
  __attribute__((noinline)) static void name(int tag) { \
    volatile long unset[words];                         \
    inner(tag);                                         \
    unset[0] = 0;                                       \
  }
PADDED(leaf, 2, exchange)
PADDED(small_inner, 4, leaf)
PADDED(large_outer, 36, small_inner)
PADDED(large_inner, 36, leaf)
PADDED(small_outer, 4, large_inner)

static void* work(void* tag) {
  for (int round = 0; round < 20; ++round) {
    large_outer((int)(long)tag);
    small_outer((int)(long)tag);
  }
  return NULL;
}

int main(void) {
  start_world("threads");
  work((void*)THREADS);
  for (int wave = 0; wave < 2; ++wave) {
    pthread_t threads[THREADS];
    for (long at = 0; at < THREADS; ++at) pthread_create(&threads[at], NULL, work, (void*)at);
    for (int at = 0; at < THREADS; ++at) pthread_join(threads[at], NULL);
  }
  return MPI_Finalize();
}
