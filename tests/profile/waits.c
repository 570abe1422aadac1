/* A tight loop of quick waits, of which some are slow: PERIOD LENGTH MICROSECONDS [CALLS].
 * The last LENGTH of each PERIOD are slow, or with a LENGTH of 0 one in PERIOD at random. A wait is
 * as long as the query function of its generalized request, so one rank is enough. */
#include <time.h>

#include "tests/support/scenario.h"

static double now_us(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static int query_after(void* microseconds, MPI_Status* status) {
  for (const double end = now_us() + *(double*)microseconds; now_us() < end;) continue;
  return query_nothing(NULL, status);
}

int main(int argc, char** argv) {
  REQUIRE(argc >= 4);
  const long period = strtol(argv[1], NULL, 10), length = strtol(argv[2], NULL, 10);
  const long calls = argc > 4 ? strtol(argv[4], NULL, 10) : 5000000;
  const double slow_us = strtod(argv[3], NULL);
  unsigned seed = 1;
  start_world(NULL);
  for (long call = 0; call < calls; ++call) {
    const int is_slow = length ? call % period >= period - length : rand_r(&seed) % period == 0;
    double microseconds = is_slow ? slow_us : 0.1;
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query_after, free_nothing, cancel_nothing, &microseconds, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
  }
  return MPI_Finalize();
}
