/* A program of scenarios runs the one that its argument names. Each carries its own expected
 * result:
 *
 *   EXPECT CHECK SEVERITY COUNT   a finding whose stack starts at this line; no other may appear
 *                                 (COUNT may end in +)
 *   RELATED ROLE                  some finding has a related stack with this role, starting here
 *   COUNTS NAME=VALUE ...         of rank 0's requests
 *   RANKS N                       if not 1
 *   ERRONEOUS                     MPI may refuse the program or end it, so neither is judged
 *   FAILS                         MPI fails a call, so there is an mpi-error, at any line
 *   MPI4                          needs partitioned calls and persistent collectives
 *   DEFAULT_MODE                  is not also run under --check
 *   ONLY PREFIX ...               of the names of the MPIs that it runs on */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) \
  ((condition)             \
       ? (void)0           \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), (void)MPI_Abort(WORLD, 3)))

static int rank;
static int data[1000];

static struct {
  const char* name;
  void (*run)(void);
} scenarios[100];
static int scenario_count;

#define SCENARIO(title)                                        \
  static void title(void);                                     \
  __attribute__((constructor)) static void add_##title(void) { \
    scenarios[scenario_count].name = #title;                   \
    scenarios[scenario_count++].run = title;                   \
  }                                                            \
  static void title(void)

int main(int argc, char** argv) {
  int provided = 0;
  if (argc != 2) return 2;
  MPI_Init_thread(NULL, NULL, strstr(argv[1], "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(WORLD, &rank);
  data[0] = rank;
  int found = 0;
  while (found < scenario_count && strcmp(scenarios[found].name, argv[1]) != 0) found++;
  REQUIRE(found < scenario_count);
  scenarios[found].run();
  MPI_Finalize();
  return 0;
}

#endif
