/* Faults that this run survives. A comment names the check whose finding is on its line; "also"
   marks a line that one of the findings must show too. */
#include "common.h"

static void unsafe_sends(void) {
  const int right = (rank + 1) % size, left = (rank + size - 1) % size;
  MPI_Request request;
  MPI_Send(out, 3, MPI_INT, right, 0, WORLD);        // unsafe-send
  MPI_Recv(in, 3, MPI_INT, left, 0, WORLD, IGNORE);  // also
  MPI_Barrier(WORLD);

  MPI_Isend(out, 1, MPI_INT, right, 1, WORLD, &request);  // unsafe-send
  MPI_Wait(&request, IGNORE);                             // also
  MPI_Recv(in, 1, MPI_INT, ANY, 1, WORLD, IGNORE);

  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 2, WORLD);  // unsafe-send
  MPI_Barrier(WORLD);                                     // also
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 2, WORLD, IGNORE);

  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 3, WORLD);  // unsafe-send
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 4, WORLD);
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 4, WORLD, IGNORE);  // also
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 3, WORLD, IGNORE);
  MPI_Barrier(WORLD);

  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 5, WORLD, IGNORE);  // also
  MPI_Bcast(in, 0, MPI_INT, 0, WORLD);                           // unsafe-send
  if (rank == 0) MPI_Ssend(out, 1, MPI_INT, 1, 5, WORLD);
  MPI_Barrier(WORLD);
}

static void message_races(void) {
  MPI_Request request;
  MPI_Status status;
  if (rank == 0) {
    MPI_Recv(in, 1, MPI_INT, ANY, 6, WORLD, IGNORE);  // message-race
    set_flag(1);
    MPI_Recv(in, 1, MPI_INT, 2, 6, WORLD, IGNORE);  // also

    MPI_Irecv(in, 2, MPI_INT, ANY, MPI_ANY_TAG, WORLD, &request);  // message-race
    set_flag(2);
    MPI_Wait(&request, &status);
    set_flag(3);
    MPI_Recv(in, 8, MPI_INT, 2, 8, WORLD, IGNORE);
  } else if (rank == 1) {
    MPI_Send(out, 1, MPI_INT, 0, 6, WORLD);  // also
    await_flag(2);
    MPI_Send(out, 2, MPI_INT, 0, 7, WORLD);
  } else {
    await_flag(1);
    MPI_Send(out, 1, MPI_INT, 0, 6, WORLD);  // also
    await_flag(3);
    MPI_Send(out, 8, MPI_INT, 0, 8, WORLD);  // also
  }
  MPI_Barrier(WORLD);
}

static void rma_races(void) {
  const float real = 1;
  open_window();
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(out, 2, MPI_INT, 2, 0, 2, MPI_INT, win);  // rma-race
  if (rank == 1) MPI_Get(in, 2, MPI_INT, 2, 1, 2, MPI_INT, win);   // also
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Accumulate(out, 1, MPI_INT, 2, 4, 1, MPI_INT, MPI_SUM, win);        // rma-race
  if (rank == 1) MPI_Accumulate(&real, 1, MPI_FLOAT, 2, 4, 1, MPI_FLOAT, MPI_SUM, win);  // also
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(out, 1, MPI_INT, 1, 5, 1, MPI_INT, win);        // rma-race
  if (rank == 1) MPI_Put(cells + 5, 1, MPI_INT, 2, 5, 1, MPI_INT, win);  // also
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

  MPI_Win_lock_all(0, win);
  if (rank == 0) MPI_Put(out, 1, MPI_INT, 2, 8, 1, MPI_INT, win);  // rma-race
  MPI_Win_flush_local_all(win);
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Get(in, 1, MPI_INT, 2, 8, 1, MPI_INT, win);      // also
  if (rank == 2) MPI_Put(out, 1, MPI_INT, 0, 9, 1, MPI_INT, win);     // rma-race
  if (rank == 2) MPI_Get(in + 1, 1, MPI_INT, 0, 9, 1, MPI_INT, win);  // also
  MPI_Win_unlock_all(win);
  MPI_Barrier(WORLD);

  MPI_Group group = rank == 2 ? group_of(2, (int[]){0, 1}) : group_of(1, (int[]){2});
  if (rank == 2) {
    MPI_Win_post(group, 0, win);
    MPI_Win_wait(win);
  } else {
    MPI_Win_start(group, 0, win);
    MPI_Put(out, 1, MPI_INT, 2, 12, 1, MPI_INT, win);  // rma-race
    MPI_Win_complete(win);
  }
  MPI_Group_free(&group);
  MPI_Win_free(&win);
}

int main(void) {
  start_world(NULL);
  unsafe_sends();
  message_races();
  rma_races();
  return MPI_Finalize();
}
