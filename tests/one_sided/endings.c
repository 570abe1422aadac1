/* Accesses past a window in a job that they end, and among very many windows. */
#include "common.h"

/* MPI refuses it or crashes; if it does neither, the program gives up. */
SCENARIO(fatal) {
  int* cells;
  MPI_Win_allocate(40, 4, INFO, WORLD, &cells, &win);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    MPI_Win_lock(SHARED, 1, 0, win);
    MPI_Put(data, 1, MPI_INT, 1, (MPI_Aint)1 << 50, 1, MPI_INT, win); /* FATAL */
    MPI_Win_unlock(1, win);
    MPI_Abort(WORLD, 1);
  }
  MPI_Barrier(WORLD);
}

static void many_windows(int count) {
  for (int index = 0; index < count; ++index) {
    MPI_Win_create(memory, 8 + index % 7 * 4, 4, INFO, WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(data, 1, MPI_INT, 0, 1 + index % 7, 1, MPI_INT, win);
    if (index == 0) MPI_Get(result, 1, MPI_INT, 0, 20, 1, MPI_INT, win);         /* AMONG MANY */
    if (index == count - 1) MPI_Get(result, 2, MPI_INT, 0, 20, 2, MPI_INT, win); /* AMONG MANY */
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
  }
}

#define FOUR(call) (call, call, call, call)

/* 128 sites in each of 520 windows are past the limit. Freeing the windows makes room. */
static void many_sites(void) {
  static MPI_Win windows[520];
  for (int index = 0; index < 520; ++index) {
    MPI_Win_create(memory, 4, 4, INFO, WORLD, &win);
    MPI_Win_fence(0, windows[index] = win);
    FOUR(FOUR(FOUR(MPI_Get(result, 1, MPI_INT, 0, 0, 1, MPI_INT, win))));
    FOUR(FOUR(FOUR(MPI_Get(result, 1, MPI_INT, 0, 0, 1, MPI_INT, win))));
    MPI_Win_fence(0, win);
  }
  for (int index = 0; index < 520; ++index) MPI_Win_free(&windows[index]);
}

SCENARIO(past_the_limit) {
  many_sites();
  many_windows(1);
}

SCENARIO(many) { many_windows(1000); }

int main(int argc, char** argv) { return run_in_world(argv[1]); }
