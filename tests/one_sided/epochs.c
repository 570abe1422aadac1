/* Each fault of an epoch, on a window of its own. MPI may refuse the call or accept it. */
#include "common.h"

static MPI_Group other;

static void put(void) { MPI_Put(data, 1, MPI_INT, peer, 0, 1, MPI_INT, win); }

static void start_both(void) {
  new_window();
  MPI_Win_post(other, 0, win);
  MPI_Win_start(other, 0, win);
}

static void end_both(void) {
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  free_window();
}

static void fences(void) {
  new_window();
  // rma-epoch: MPI_Put was called with no access epoch open
  MPI_Put(data, 1, MPI_INT, peer, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  put();
  // rma-epoch: MPI_MODE_NOPRECEDE, but no fence has completed an earlier MPI_Put
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  // rma-epoch: MPI_Get was called after a fence with MPI_MODE_NOSUCCEED
  MPI_Get(result, 1, MPI_INT, peer, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  // rma-epoch warning: MPI_Rget needs a lock, but is in an epoch of MPI_Win_fence
  if (!MPI_Rget(result, 1, MPI_INT, peer, 0, 1, MPI_INT, win, &request))
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_fence(0, win);
  // rma-epoch: MPI_Win_flush_all was called while this process holds no lock
  MPI_Win_flush_all(win);
  MPI_Win_fence(0, win);
  put();
  // rma-epoch: MPI_Win_lock was called, but no fence has completed an earlier MPI_Put
  if (!MPI_Win_lock(SHARED, peer, 0, win)) MPI_Win_unlock(peer, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  free_window();
}

static void groups(void) {
  start_both();
  // rma-epoch: which is not in the group of MPI_Win_start
  MPI_Get(result, 1, MPI_INT, rank, 0, 1, MPI_INT, win);
  end_both();
  start_both();
  // rma-epoch: MPI_Win_lock was called while an epoch of MPI_Win_start is open
  if (!MPI_Win_lock(SHARED, peer, 0, win)) MPI_Win_unlock(peer, win);
  end_both();
  start_both();
  // rma-epoch: MPI_Win_post was called while an epoch of MPI_Win_post is open
  MPI_Win_post(other, 0, win);
  end_both();
  new_window();
  // rma-epoch: MPI_Win_complete was called with no MPI_Win_start
  MPI_Win_complete(win);
  free_window();
  new_window();
  // rma-epoch: MPI_Win_wait was called with no MPI_Win_post
  MPI_Win_wait(win);
  free_window();
}

static void locks(void) {
  new_window();
  // rma-epoch warning: MPI_Win_sync was called while this process holds no lock
  MPI_Win_sync(win);
  MPI_Win_lock(SHARED, peer, 0, win);
  // rma-epoch: which this process has not locked
  MPI_Get(result, 1, MPI_INT, rank, 0, 1, MPI_INT, win);
  MPI_Win_unlock(peer, win);
  MPI_Win_lock(SHARED, peer, MPI_MODE_NOCHECK, win);
  // rma-epoch: which this process has locked already
  MPI_Win_lock(SHARED, peer, MPI_MODE_NOCHECK, win);
  MPI_Win_unlock(peer, win);
  free_window();
  new_window();
  MPI_Win_lock(SHARED, peer, 0, win);
  MPI_Win_unlock(peer, win);
  // rma-epoch: MPI_Win_unlock was called with no MPI_Win_lock
  MPI_Win_unlock(peer, win);
  MPI_Barrier(WORLD);
  free_window();
  new_window();
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  // rma-epoch: MPI_Win_fence was called while an epoch of MPI_Win_lock_all is open
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Win_unlock_all(win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  // rma-epoch: MPI_Win_free was called while an epoch of MPI_Win_lock_all is open
  if (!MPI_Win_free(&win)) return;
  MPI_Win_unlock_all(win);
  free_window();
}

/* What MPI has refused opens nothing, and leaves nothing to complete. */
static void refused(void) {
  new_window();
  // bad-argument: lock_type = -5
  REQUIRE(MPI_Win_lock(-5, peer, 0, win) != MPI_SUCCESS);
  MPI_Win_fence(0, win);
  // rma-range: target_disp = -1, which is negative
  REQUIRE(MPI_Put(data, 1, MPI_INT, peer, -1, 1, MPI_INT, win) != MPI_SUCCESS);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  free_window();
}

static void left_open(void) {
  new_window();
  // rma-epoch warning: the epoch of this MPI_Win_lock_all was never closed
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  put();
  MPI_Win_flush_all(win);
  new_window();
  // rma-epoch: the epoch of this MPI_Win_lock was never closed
  MPI_Win_lock(SHARED, peer, MPI_MODE_NOCHECK, win);
  put();
  new_window();
  MPI_Win_fence(0, win);
  // rma-epoch: no fence ever completed this MPI_Put
  MPI_Put(data, 1, MPI_INT, peer, 0, 1, MPI_INT, win);
  MPI_Barrier(WORLD);
}

int main(void) {
  start_world("");
  other = group_of(peer);
  fences();
  groups();
  locks();
  refused();
  left_open();
  return MPI_Finalize();
}
