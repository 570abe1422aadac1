#include "send.h"

#define WORLD MPI_COMM_WORLD

static MPI_Win window;
static int *exposed, rank, peer, data[4], result[4];

CASE put_a_local(void) {
  int local[64] = {0};
  MPI_Put(local, 1, MPI_INT, peer, 0, 1, MPI_INT, window);  // buffer-freed
}

CASE faults(void) {
  MPI_Win_fence(0, window);
  MPI_Put(data, 2, MPI_INT, peer, 0, 2, MPI_INT, window);  // buffer-modified
  data[1]++;
  MPI_Win_fence(0, window);
  MPI_Get(data, 2, MPI_INT, peer, 0, 2, MPI_INT, window);      // other
  MPI_Put(&data[1], 1, MPI_INT, peer, 4, 1, MPI_INT, window);  // buffer-overlap
  MPI_Win_fence(0, window);
  MPI_Get(data, 2, MPI_INT, peer, 0, 2, MPI_INT, window);
  SEND(data, 1, MPI_INT);  // buffer-overlap
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

  MPI_Win_lock_all(0, window);
  MPI_Accumulate(data, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_SUM, window);  // buffer-modified
  MPI_Win_flush(rank, window);
  data[0]++;
  MPI_Win_flush(peer, window);
  MPI_Fetch_and_op(data, result, MPI_INT, peer, 0, MPI_SUM, window);
  MPI_Fetch_and_op(data, result, MPI_INT, peer, 1, MPI_SUM, window);  // buffer-overlap warning
  MPI_Bcast(result, 1, MPI_INT, 0, SELF);                             // buffer-overlap
  MPI_Win_flush_all(window);
  int* block = calloc(16, sizeof(int));
  MPI_Put(&block[8], 1, MPI_INT, peer, 0, 1, MPI_INT, window);  // created
  free(block);                                                  // buffer-freed
  MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
  MPI_Put(&block[8], 1, MPI_INT, peer, 1, 1, MPI_INT, window);
  MPI_Free_mem(block);  // buffer-freed
  MPI_Win_flush_all(window);
  put_a_local();
  MPI_Put(data, 5, MPI_INT, peer, 8, 5, MPI_INT, window);  // buffer-size
  MPI_Win_unlock_all(window);
}

CASE near_misses(void) {
  MPI_Barrier(WORLD);
  // Each rank's origin is the other's target in the next epoch.
  for (int step = 0; step < 20; step++) {
    MPI_Win_fence(0, window);
    exposed[step % 2] += rank + 1;
    MPI_Put(&exposed[step % 2], 1, MPI_INT, peer, 1 - step % 2, 1, MPI_INT, window);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

  MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
  MPI_Put(data, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
  MPI_Put(data, 1, MPI_INT, peer, 1, 1, MPI_INT, window);
  SEND(data, 1, MPI_INT);
  data[1]++;
  MPI_Win_flush_local(peer, window);
  MPI_Get(data, 1, MPI_INT, peer, 4, 1, MPI_INT, window);
  MPI_Get_accumulate(data, 1, MPI_INT, result, 1, MPI_INT, peer, 5, 1, MPI_INT, MPI_NO_OP, window);
  MPI_Get(data, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
  MPI_Win_unlock(peer, window);
  SEND(data, 1, MPI_INT);

  MPI_Group world, other;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &peer, &other);
  MPI_Barrier(WORLD);
  MPI_Win_post(other, 0, window);
  MPI_Win_start(other, 0, window);
  MPI_Get(result, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
  MPI_Win_complete(window);
  SEND(result, 1, MPI_INT);
  MPI_Win_wait(window);
  MPI_Group_free(&other);
  MPI_Group_free(&world);
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &rank);
  peer = 1 - rank;
  MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, &exposed, &window);
  faults();
  near_misses();
  MPI_Win_free(&window);
  return MPI_Finalize();
}
