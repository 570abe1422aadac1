/* Near misses of rma-epoch, rma-range and the one-sided kinds of bad-argument. */
#include <pthread.h>

#include "common.h"

static void put(int target) { MPI_Put(data, 1, MPI_INT, target, rank, 1, MPI_INT, win); }

static void each_kind_after_another(void) {
  MPI_Group other = group_of(peer);
  new_window();
  for (int round = 0; round < 2; ++round) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    put(peer);
    MPI_Win_fence(0, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Rput(data, 1, MPI_INT, peer, 0, 1, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush_all(win);
    MPI_Win_sync(win);
    MPI_Win_unlock(peer, win);
    MPI_Barrier(WORLD);
    MPI_Win_fence(0, win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSTORE, win);
    MPI_Win_post(other, 0, win);
    MPI_Win_start(other, 0, win);
    put(peer);
    put(MPI_PROC_NULL);
    MPI_Win_complete(win);
    for (int done = 0; !done;) MPI_Win_test(win, &done);
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    put(peer);
    MPI_Win_flush_local(peer, win);
    MPI_Win_unlock_all(win);
    MPI_Barrier(WORLD);
  }
  MPI_Win_fence(0, win);
  free_window();
  MPI_Group_free(&other);
}

/* The second group is likely to get the handle of the first. */
static void groups_change(void) {
  new_window();
  for (int target = 0; target < 2; ++target) {
    MPI_Group group = group_of(rank ^ target);
    MPI_Win_post(group, 0, win);
    MPI_Win_start(group, 0, win);
    MPI_Group_free(&group);
    put(rank ^ target);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Barrier(WORLD); /* Intel MPI can hang if a post comes a round early */
  }
  free_window();
}

/* The window's ranks are the reverse of the world's, and its parts differ in size and unit. */
static void unlike_parts(void) {
  MPI_Comm reversed;
  MPI_Group other = group_of(peer);
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Win_create(memory, rank == 0 ? 40 : 8, rank == 0 ? 1 : 4, INFO, reversed, &win);
  MPI_Win_post(other, 0, win);
  MPI_Win_start(other, 0, win);
  MPI_Put(data, 1, MPI_INT, rank, rank == 0 ? 1 : 36, 1, MPI_INT, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  free_window();
  MPI_Comm_free(&reversed);
  MPI_Group_free(&other);
}

static void to_the_last_byte(void) {
  MPI_Datatype padded, earlier;
  const MPI_Aint back = -4;
  MPI_Type_create_resized(MPI_INT, 0, 36, &padded);
  MPI_Type_create_hindexed_block(1, 1, &back, MPI_INT, &earlier);
  MPI_Type_commit(&padded);
  MPI_Type_commit(&earlier);
  new_window();
  MPI_Win_lock(SHARED, peer, 0, win);
  for (int first = 0; first <= CELLS; ++first) { /* never the most of both at once */
    MPI_Get(result, CELLS - first, MPI_INT, peer, first, CELLS - first, MPI_INT, win);
    MPI_Win_flush(peer, win);
  }
  MPI_Get(result, 2, MPI_INT, peer, 0, 2, padded, win);
  MPI_Get(result + 2, 1, MPI_INT, peer, CELLS, 1, earlier, win);
  MPI_Get(result, 0, MPI_INT, peer, 1000, 0, MPI_INT, win);
  MPI_Get(result, 1, MPI_INT, MPI_PROC_NULL, 1000, 1, MPI_INT, win);
  MPI_Win_unlock(peer, win);
  free_window();
  MPI_Type_free(&padded);
  MPI_Type_free(&earlier);
}

static void atomics(void) {
  new_window();
  MPI_Win_lock_all(0, win);
  MPI_Get_accumulate(NULL, 0, MPI_DOUBLE, result, 2, MPI_INT, peer, 0, 2, MPI_INT, MPI_NO_OP, win);
  MPI_Fetch_and_op(data, result + 2, MPI_FLOAT, peer, 2, MPI_SUM, win);
  MPI_Compare_and_swap(data, data + 1, result + 3, MPI_INT, peer, CELLS - 1, win);
  MPI_Put(data, 1, MPI_2INT, peer, 4, 2, MPI_INT, win);
  MPI_Win_unlock_all(win);
  free_window();
}

static void attached(void) {
  MPI_Aint own, theirs;
  MPI_Win_create_dynamic(INFO, WORLD, &win);
  MPI_Win_attach(win, memory + 512, 8);
  MPI_Win_attach(win, memory, 8);
  MPI_Get_address(memory, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, peer, 0, &theirs, 1, MPI_AINT, peer, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Win_lock_all(0, win);
  for (int at = 0; at < 2; ++at)
    MPI_Put(data, 2, MPI_INT, peer, theirs + at * 2048, 2, MPI_INT, win);
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);
  MPI_Win_detach(win, memory);
  MPI_Win_detach(win, memory + 512);
  free_window();
}

static void* lock_own_target(void* target) {
  for (int round = 0; round < 20; ++round) {
    MPI_Win_lock(SHARED, *(int*)target, 0, win);
    put(*(int*)target);
    MPI_Win_unlock(*(int*)target, win);
  }
  return NULL;
}

static void* share_the_lock(void* index) {
  const int at = *(int*)index;
  for (int round = 0; round < 20; ++round) {
    MPI_Put(data, at ? 1 : 9, MPI_INT, peer, at ? 9 : 0, at ? 1 : 9, MPI_INT, win);
    MPI_Win_flush(peer, win);
  }
  return NULL;
}

static void in_two_threads(void* (*work)(void*)) {
  int indexes[] = {0, 1};
  pthread_t other;
  pthread_create(&other, NULL, work, &indexes[1]);
  work(&indexes[0]);
  pthread_join(other, NULL);
}

static int close_at_the_end(MPI_Comm comm, int key, void* value, void* extra) {
  MPI_Win_unlock_all(win);
  return MPI_Win_free(&win);
}

SCENARIO(one_after_another) {
  int key;
  each_kind_after_another();
  groups_change();
  unlike_parts();
  to_the_last_byte();
  atomics();
  attached();
  new_window();
  MPI_Win_lock_all(0, win);
  put(peer);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_at_the_end, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

SCENARIO(threads) {
  new_window();
  in_two_threads(lock_own_target);
  MPI_Win_lock_all(0, win);
  in_two_threads(share_the_lock);
  MPI_Win_unlock_all(win);
  free_window();
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
