/* Correct. Makes one request from each of N distinct call stacks (argument; default 100000),
 * by recursion through three functions. Expected: no findings; time and memory stay
 * modest, the report's too. Any MPI, 2 ranks. */
#include <mpi.h>
#include <stdlib.h>
static volatile int returns; /* rules out tail calls */
static void descend(long path, int depth);
#define STEP(name)                                                   \
  __attribute__((noinline)) static void name(long path, int depth) { \
    descend(path, depth);                                            \
    returns += __LINE__; /* so that no two are merged */             \
  }
STEP(left)
STEP(middle)
STEP(right)
__attribute__((always_inline)) static inline void descend(long path, int depth) {
  if (depth == 0) {
    MPI_Request req;
    MPI_Isend(&depth, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &req);
    MPI_Wait(&req, MPI_STATUS_IGNORE);
  } else {
    static void (*const steps[])(long, int) = {left, middle, right};
    steps[path % 3](path / 3, depth - 1);
  }
}
int main(int argc, char** argv) {
  long n = argc > 1 ? atol(argv[1]) : 100000;
  MPI_Init(&argc, &argv);
  for (long path = 0; path < n; path++) descend(path, 13);
  MPI_Finalize();
  return 0;
}
