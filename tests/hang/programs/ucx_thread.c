/* A deadlock of two ranks, beside a thread like the one that UCX starts as it is loaded. */
#define _GNU_SOURCE
#include <dirent.h>
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static void* idle(void* unused) {
  pause();
  return unused;
}

static int count_threads(void) {
  struct dirent** entries;
  return scandir("/proc/self/task", &entries, NULL, NULL) - 2;
}

int main(int argc, char** argv) {
  int rank, level, in;
  pthread_t thread;
  if (count_threads() == 1) { /* or this MPI has the real one */
    pthread_create(&thread, NULL, idle, NULL);
    pthread_setname_np(thread, "fuse");
  }
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Recv(&in, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
