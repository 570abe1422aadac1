/* A compiled library through which Python reaches MPI. */
#include <mpi.h>
#include <pthread.h>

void synchronize(void) { MPI_Barrier(MPI_COMM_SELF); /* LIBRARY */ }

void descend(int depth) { depth == 0 ? synchronize() : descend(depth - 1); }

static void* thread_body(void* unused) {
  synchronize();
  return unused;
}

void from_own_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, thread_body, NULL);
  pthread_join(thread, NULL);
}
