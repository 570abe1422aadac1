/* Heat flow on a ring of ranks, with a fault for mpireq to find. Both sends of a step go into one
 * handle, so the first is never completed. The result is right, and MPI says nothing. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 1000, STEPS = 100, LEFTWARD = 1, RIGHTWARD = 2 };

static double heat[CELLS + 2]; /* with a halo cell at each end */

__attribute__((noinline)) static void exchange_halo(int left, int right) {
  MPI_Request receives[2];
  MPI_Request send;
  MPI_Irecv(&heat[0], 1, MPI_DOUBLE, left, RIGHTWARD, MPI_COMM_WORLD, &receives[0]);
  MPI_Irecv(&heat[CELLS + 1], 1, MPI_DOUBLE, right, LEFTWARD, MPI_COMM_WORLD, &receives[1]);
  MPI_Isend(&heat[1], 1, MPI_DOUBLE, left, LEFTWARD, MPI_COMM_WORLD, &send);
  MPI_Isend(&heat[CELLS], 1, MPI_DOUBLE, right, RIGHTWARD, MPI_COMM_WORLD, &send);
  MPI_Waitall(2, receives, MPI_STATUSES_IGNORE);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
}

static void diffuse(void) {
  double old[CELLS + 2];
  memcpy(old, heat, sizeof old);
  for (int i = 1; i <= CELLS; ++i) heat[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) heat[1] = 100;

  for (int step = 0; step < STEPS; ++step) {
    exchange_halo((rank + size - 1) % size, (rank + 1) % size);
    diffuse();
  }

  double mine = 0, total = 0;
  for (int i = 1; i <= CELLS; ++i) mine += heat[i];
  MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("heat after %d steps on %d ranks: %.1f of 100.0\n", STEPS, size, total);
  MPI_Finalize();
  return 0;
}
