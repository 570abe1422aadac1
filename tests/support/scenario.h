/* For test programs in C or C++. One with several scenarios runs that which its argument names. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

/* SCENARIO(name) { ... } defines a function, and makes it known by its name. */
#define SCENARIO(name)                                        \
  static void name(void);                                     \
  __attribute__((constructor)) static void add_##name(void) { \
    static struct Scenario entry = {#name, name, NULL};       \
    entry.next = scenarios;                                   \
    scenarios = &entry;                                       \
  }                                                           \
  static void name(void)

static const struct Scenario {
  const char* name;
  void (*run)(void);
  const struct Scenario* next;
} * scenarios;

static int rank, size; /* in the world, from start_world on */

static inline void fail(const char* condition, const char* file, int line) {
  fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  _Exit(3);
}

static inline void run_scenario(const char* name) {
  const struct Scenario* scenario = scenarios;
  while (scenario && name && strcmp(scenario->name, name) != 0) scenario = scenario->next;
  REQUIRE(scenario && name);
  scenario->run();
}

/* A scenario with "thread" in its name gets MPI_THREAD_MULTIPLE. */
static inline void start_world(const char* name) {
  const int wanted = name && strstr(name, "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided;
  MPI_Init_thread(NULL, NULL, wanted, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
}

static inline int run_in_world(const char* name) {
  start_world(name);
  run_scenario(name);
  return MPI_Finalize();
}

/* The callbacks of a generalized request that does nothing. */
static inline int query_nothing(void* state, MPI_Status* status) {
  (void)state;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static inline int free_nothing(void* state) { return (void)state, MPI_SUCCESS; }

static inline int cancel_nothing(void* state, int complete) {
  return (void)state, (void)complete, MPI_SUCCESS;
}
