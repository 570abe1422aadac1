/* Only tests/matching includes this. Others use tests/support/scenario.h. */
#ifndef MPIREQ_TESTS_JOBS_SCENARIO_H
#define MPIREQ_TESTS_JOBS_SCENARIO_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define SCENARIO(name) (argc > 1 && strcmp(argv[1], #name) == 0 ? name() : (void)0)

static inline void fail(const char* condition, int line) {
  fprintf(stderr, "line %d: expected %s\n", line, condition);
  _Exit(1);
}

#endif
