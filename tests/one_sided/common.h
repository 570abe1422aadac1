/* For two ranks. A comment "CHECK: WORDS" says what is found in the call on the next line. */
#pragma once

#include "tests/support/scenario.h"

#define peer (1 - rank)
#define INFO MPI_INFO_NULL
#define SHARED MPI_LOCK_SHARED

enum { CELLS = 10 };

static int data[4 * CELLS], result[4 * CELLS];
static int memory[1024]; /* so large that an access past a window does no harm */
static MPI_Win win;
static MPI_Request request;

static inline void new_window(void) {
  int* cells;
  MPI_Win_allocate(CELLS * sizeof(int), sizeof(int), INFO, WORLD, &cells, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
}

static inline void free_window(void) { REQUIRE(MPI_Win_free(&win) == MPI_SUCCESS); }

static inline MPI_Group group_of(int member) {
  MPI_Group all, one;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, &member, &one);
  MPI_Group_free(&all);
  return one;
}
