/* Near misses: nothing here may give a finding. */
#include <signal.h>

#include "common.h"

static void ordered_exchanges(void) {
  static char pool[1024];
  const int right = (rank + 1) % size, left = (rank + size - 1) % size;
  MPI_Request requests[2];
  if (rank == 0) MPI_Send(out, 1, MPI_INT, right, 0, WORLD);
  MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
  if (rank != 0) MPI_Send(out, 1, MPI_INT, right, 0, WORLD);

  MPI_Sendrecv(out, 1, MPI_INT, right, 0, in, 1, MPI_INT, left, 0, WORLD, IGNORE);
  MPI_Irecv(in, 1, MPI_INT, left, 0, WORLD, requests);
  MPI_Send(out, 1, MPI_INT, right, 0, WORLD);
  MPI_Wait(requests, IGNORE);

  void* detached;
  int bytes;
  MPI_Buffer_attach(pool, sizeof pool);
  MPI_Bsend(out, 1, MPI_INT, right, 0, WORLD);
  MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
  MPI_Buffer_detach(&detached, &bytes);

  /* With no buffering the test fails, and the wait comes later. */
  int done = 0;
  MPI_Isend(out, 1, MPI_INT, right, 0, WORLD, requests);
  MPI_Test(requests, &done, IGNORE);
  MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
  MPI_Wait(requests, IGNORE);
  MPI_Barrier(WORLD);
}

/* With no buffering, the first wildcard takes rank 0's message. */
static void wildcard_that_frees_a_sender(void) {
  if (rank == 0) {
    MPI_Send(out, 1, MPI_INT, 1, 1, WORLD);
    MPI_Send(out, 1, MPI_INT, 2, 1, WORLD);
  } else if (rank == 2) {
    MPI_Recv(in, 1, MPI_INT, 0, 1, WORLD, IGNORE);
    MPI_Send(out, 1, MPI_INT, 1, 1, WORLD);
  }
  for (int count = 0; rank == 1 && count < 2; ++count) {
    MPI_Recv(in, 1, MPI_INT, ANY, 1, WORLD, IGNORE);
  }
  MPI_Barrier(WORLD);
}

static void master_and_workers(void) {
  enum { READY = 2, WORK, STOP, RESULT };
  MPI_Status status;
  for (int left = 10, workers = size - 1; rank == 0 && workers > 0;) {
    MPI_Recv(in, 1, MPI_INT, ANY, READY, WORLD, &status);
    if (in[0]) MPI_Recv(reals, 8, MPI_DOUBLE, status.MPI_SOURCE, READY, WORLD, IGNORE);
    MPI_Send(out, 1, MPI_INT, status.MPI_SOURCE, left > 0 ? WORK : STOP, WORLD);
    workers -= left-- <= 0;
  }
  for (int has_result = 0; rank != 0; has_result = 1) {
    MPI_Send(&has_result, 1, MPI_INT, 0, READY, WORLD);
    if (has_result) MPI_Send(reals, 8, MPI_DOUBLE, 0, READY, WORLD);
    MPI_Recv(in, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &status);
    if (status.MPI_TAG == STOP) break;
  }
  MPI_Barrier(WORLD);
}

static void results_in_any_order(void) {
  MPI_Request requests[2];
  MPI_Status status;
  if (rank != 0) MPI_Send(out, rank, MPI_INT, 0, 9, WORLD);
  for (int index = 0; rank == 0 && index < 2; ++index) {
    MPI_Irecv(in + 8 * index, 8, MPI_INT, ANY, 9, WORLD, &requests[index]);
  }
  if (rank == 0) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  /* The next phase has the same tag, but comes after rank 0 has spoken. */
  MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
  if (rank != 0) MPI_Send(reals, 8, MPI_DOUBLE, 0, 9, WORLD);
  if (rank == 0) MPI_Recv(reals, 8, MPI_DOUBLE, ANY, 9, WORLD, &status);
  if (rank == 0) MPI_Recv(reals, 8, MPI_DOUBLE, 3 - status.MPI_SOURCE, 9, WORLD, IGNORE);
  MPI_Barrier(WORLD);
}

static void nonblocking_consensus(void) {
  for (int round = 0; round < 4; ++round) {
    MPI_Request send;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Issend(out, 1 + rank + round, MPI_INT, (rank + 1 + round % 2) % size, 10, WORLD, &send);
    for (int done = 0, found, count; !done; usleep(50)) {
      MPI_Status status;
      MPI_Iprobe(ANY, 10, WORLD, &found, &status);
      if (found) MPI_Get_count(&status, MPI_INT, &count);
      if (found) MPI_Recv(in, count, MPI_INT, status.MPI_SOURCE, 10, WORLD, IGNORE);
      if (barrier != MPI_REQUEST_NULL) {
        MPI_Test(&barrier, &done, IGNORE);
      } else if (MPI_Test(&send, &found, IGNORE), found) {
        MPI_Ibarrier(WORLD, &barrier);
      }
    }
  }
}

SCENARIO(messages) {
  ordered_exchanges();
  wildcard_that_frees_a_sender();
  master_and_workers();
  results_in_any_order();
  nonblocking_consensus();
}

static void put(int target, int cell) { MPI_Put(out, 1, MPI_INT, target, cell, 1, MPI_INT, win); }
static void get(int target, int cell) { MPI_Get(in, 1, MPI_INT, target, cell, 1, MPI_INT, win); }

static void active_targets(void) {
  MPI_Datatype column;
  MPI_Type_vector(4, 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Win_fence(0, win);
  MPI_Put(out, 4, MPI_INT, 0, rank, 1, column, win);
  MPI_Accumulate(out, 4, MPI_INT, 1, rank, 4, MPI_INT, MPI_SUM, win);
  get(2, 0);
  MPI_Win_fence(0, win);
  get(0, 0);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Type_free(&column);

  for (int origin = 0; origin < 2; ++origin) {
    MPI_Group group = group_of(1, (int[]){rank == 2 ? origin : 2});
    if (rank == 2) MPI_Win_post(group, 0, win);
    for (int done = rank != 2; !done; usleep(50)) MPI_Win_test(win, &done);
    if (rank == origin) MPI_Win_start(group, 0, win), put(2, 0), MPI_Win_complete(win);
    MPI_Group_free(&group);
  }
  MPI_Barrier(WORLD);
}

static void passive_targets(void) {
  MPI_Win_lock(rank == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, win);
  put(0, 20);
  MPI_Win_unlock(0, win);
  MPI_Barrier(WORLD);

  MPI_Request request;
  MPI_Win_lock_all(0, win);
  if (rank == 0) {
    MPI_Rget(in, 1, MPI_INT, 2, 21, 1, MPI_INT, win, &request);
    MPI_Wait(&request, IGNORE);
    put(2, 21);
    MPI_Win_flush(2, win);
    MPI_Send(out, 0, MPI_INT, 1, 11, WORLD);
  }
  if (rank == 1) MPI_Recv(in, 0, MPI_INT, 0, 11, WORLD, IGNORE), get(2, 21);
  MPI_Win_flush_all(win);
  MPI_Barrier(WORLD);

  /* Each rank waits for its turn on a counter. */
  for (int turn = -1; turn != rank; MPI_Win_flush(0, win), usleep(50)) {
    MPI_Fetch_and_op(NULL, &turn, MPI_INT, 0, 30, MPI_NO_OP, win);
  }
  put(1, 31);
  MPI_Win_flush(1, win);
  MPI_Accumulate((int[]){1}, 1, MPI_INT, 0, 30, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);

  /* Rank 1 gets the lock only once rank 0 has done. */
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win), get(0, 0), MPI_Win_unlock(0, win);
  if (rank < 2) MPI_Win_lock(MPI_LOCK_SHARED, 2, 0, win), put(2, 40), MPI_Win_unlock(2, win);
  if (rank == 0) MPI_Win_unlock(0, win);
}

SCENARIO(windows) {
  open_window();
  active_targets();
  passive_targets();
  MPI_Win_free(&win);
}

/* A log that lacks any part of this makes it look wrong. */
SCENARIO(fragile) {
  MPI_Request request;
  open_window();
  for (int round = 0; round < 3; ++round) {
    if (rank == 0) MPI_Irecv(reals, 1, MPI_DOUBLE, 1, 12, WORLD, &request);
    if (rank == 0) MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank == 0) MPI_Cancel(&request), MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
    if (rank == 1) MPI_Send(out, 1, MPI_INT, 0, 12, WORLD);
    if (rank == 0) MPI_Recv(in, 1, MPI_INT, ANY, 12, WORLD, IGNORE);
    /* Rank 0's put comes before rank 2's only by way of rank 1. */
    if (rank != 0) MPI_Recv(in, 1, MPI_INT, rank - 1, 13, WORLD, IGNORE);
    if (rank != 1) MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win), put(1, 0), MPI_Win_unlock(1, win);
    if (rank != 2) MPI_Send(out, 1, MPI_INT, rank + 1, 13, WORLD);
    MPI_Barrier(WORLD);
  }
  MPI_Win_free(&win);
}

SCENARIO(long_run) {
  MPI_Request requests[2];
  const char* rounds = getenv("ROUNDS");
  for (int round = 0; round < (rounds ? atoi(rounds) : 100000); ++round) {
    MPI_Irecv(in, 1, MPI_INT, rank, round % 1000, WORLD, &requests[0]);
    MPI_Isend(out, 1, MPI_INT, rank, round % 1000, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

/* The one fault is the last event. */
SCENARIO(killed_after_a_fault) {
  long_run();
  MPI_Sendrecv(out, 1, MPI_INT, rank, 0, reals, 1, MPI_DOUBLE, rank, 0, WORLD, IGNORE);
  raise(SIGKILL);
}

int main(int argc, char** argv) { return run_in_world(argv[argc - 1]); }
