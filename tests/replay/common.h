/* What the programs here share. They run on three ranks. */
#ifndef MPIREQ_TESTS_REPLAY_COMMON_H
#define MPIREQ_TESTS_REPLAY_COMMON_H

#include <unistd.h>

#include "tests/support/scenario.h"

#define IGNORE MPI_STATUS_IGNORE
#define ANY MPI_ANY_SOURCE

static int in[64], out[64];
static double reals[8];
static int* cells; /* this rank's part of the window */
static MPI_Win win;

/* These two make a run a lucky one, by an order that MPI knows nothing of. */
static inline void set_flag(int number) {
  char name[32];
  snprintf(name, sizeof name, "flag-%d", number);
  fclose(fopen(name, "w"));
}

static inline void await_flag(int number) {
  char name[32];
  snprintf(name, sizeof name, "flag-%d", number);
  for (int found = 0; access(name, F_OK) != 0; usleep(200)) {
    MPI_Iprobe(rank, 32767, WORLD, &found, IGNORE); /* for MPI's progress */
  }
}

static inline void open_window(void) {
  MPI_Win_allocate(64 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
  memset(cells, 0, 64 * sizeof(int));
  MPI_Barrier(WORLD);
}

static inline MPI_Group group_of(int count, const int* ranks) {
  MPI_Group world;
  MPI_Group group;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, count, ranks, &group);
  MPI_Group_free(&world);
  return group;
}

#endif
