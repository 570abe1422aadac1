/* Correct jobs with a planted cause of waiting. A comment names each line that a test looks for.
 * Delays are long, so that a rank which loses its processor changes little. */
#include <time.h>

#include "tests/support/scenario.h"

enum { steps = 2, delay_ms = 300, large = 1 << 20 };
static int values[large], received[2];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

__attribute__((noinline)) static void work(int ms) {
  for (const double end = now() + ms * 1e-3; now() < end;) continue;
}

static void send_to(int peer) { MPI_Send(values, 1, MPI_INT, peer, 0, WORLD); }

SCENARIO(slow_rank) {
  for (int step = 0; step < steps; ++step) {
    work(20);
    MPI_Barrier(WORLD); /* slow_rank: from */
    work(100);
    if (rank == 1) work(delay_ms);                               /* slow_rank: hot */
    MPI_Allreduce(values, received, 1, MPI_INT, MPI_SUM, WORLD); /* slow_rank: wait, to */
  }
}

/* Rank 2 waits for rank 1, which only passes the delay on. */
SCENARIO(pipeline) {
  for (int step = 0; step < steps; ++step) {
    MPI_Barrier(WORLD); /* pipeline: from */
    if (rank == 0) {
      work(delay_ms);                            /* pipeline: hot */
      MPI_Send(values, 1, MPI_INT, 1, 0, WORLD); /* pipeline: to */
    } else {
      MPI_Recv(values, 1, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE); /* pipeline: wait */
      if (rank + 1 < size) send_to(rank + 1);
    }
  }
}

SCENARIO(late_receiver) {
  for (int step = 0; step < steps; ++step) {
    MPI_Status status;
    MPI_Barrier(WORLD); /* late_receiver: from */
    if (rank == 0) {
      MPI_Send(values, large / 8, MPI_INT, 1, 0, WORLD); /* late_receiver: wait */
    } else {
      work(delay_ms);                                             /* late_receiver: hot */
      MPI_Recv(values, large / 8, MPI_INT, 0, 0, WORLD, &status); /* late_receiver: to */
    }
  }
}

SCENARIO(late_neighbour) {
  for (int step = 0; step < steps; ++step) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Barrier(WORLD); /* late_neighbour: from */
    if (rank == 0) {
      MPI_Irecv(&received[0], 1, MPI_INT, 2, 0, WORLD, &requests[0]); /* late_neighbour: posted */
      MPI_Irecv(&received[1], 1, MPI_INT, 1, 0, WORLD, &requests[1]);
      MPI_Waitall(2, requests, statuses); /* late_neighbour: wait */
    } else if (rank == 1) {
      send_to(0);
      work(delay_ms); /* which keeps nobody waiting */
    } else {
      work(delay_ms);                            /* late_neighbour: hot */
      MPI_Send(values, 1, MPI_INT, 0, 0, WORLD); /* late_neighbour: to */
    }
  }
}

/* Over the whole run, every rank works equally long. */
SCENARIO(moving) {
  for (int step = 0; step < steps; ++step) {
    MPI_Barrier(WORLD);                                          /* moving: from */
    if (rank == step % size) work(delay_ms);                     /* moving: hot */
    MPI_Allreduce(values, received, 1, MPI_INT, MPI_SUM, WORLD); /* moving: wait, to */
  }
}

/* Elements with gaps between them are slow to move. */
SCENARIO(transfer) {
  MPI_Datatype spread;
  MPI_Type_vector(2 * large, 1, 2, MPI_CHAR, &spread);
  MPI_Type_commit(&spread);
  double seconds = 0;
  for (int step = 0; step < 6; ++step) {
    MPI_Barrier(WORLD);
    seconds -= now();
    MPI_Sendrecv_replace(values, 1, spread, !rank, 0, !rank, 0, WORLD, /* transfer: wait */
                         MPI_STATUS_IGNORE);
    seconds += now();
  }
  printf("%f\n", seconds);
  MPI_Type_free(&spread);
}

SCENARIO(balanced) {
  for (int step = 0; step < steps; ++step) {
    work(delay_ms);
    MPI_Allreduce(values, received, 1, MPI_INT, MPI_SUM, WORLD);
  }
}

/* The ranks do their equal work before different calls. */
SCENARIO(roles) {
  work(2 * delay_ms);
  if (rank == 0) MPI_Recv(values, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) send_to(0);
  if (rank == 1) work(delay_ms);
  MPI_Barrier(WORLD); /* roles: to */
}

static int wait_for_all(MPI_Comm comm, int key, void* value, void* state) {
  return (void)comm, (void)key, (void)value, (void)state, MPI_Barrier(WORLD);
}

/* Neither the paused work nor the wait in a callback belongs to a stretch. */
SCENARIO(paused_and_nested) {
  int key;
  MPI_Comm copy;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, wait_for_all, &key, NULL);
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_set_attr(copy, key, NULL);
  if (rank == 1) work(delay_ms);
  MPI_Comm_free(&copy);
  work(delay_ms);
  MPI_Barrier(WORLD); /* paused_and_nested: after_callback */
  MPI_Pcontrol(0);
  work(delay_ms);
  MPI_Pcontrol(1);
  work(delay_ms);
  MPI_Barrier(WORLD); /* paused_and_nested: after_pause */
  MPI_Comm_free_keyval(&key);
}

/* Messages both ways, with requests and no collective. */
SCENARIO(exchange) {
  for (int step = 0; step < 40; ++step) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(received, 1, MPI_INT, (rank + size - 1) % size, step, WORLD, &requests[0]);
    work(step % size == rank ? 3 : 1);
    MPI_Issend(values, 1, MPI_INT, (rank + 1) % size, step, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
  }
}

int main(int argc, char** argv) { return run_in_world(argc > 1 ? argv[1] : NULL); }
