/* A correct job in which mpireq's allocation number FIRST fails, and with "on" all later ones.
 *
 *   no_memory FIRST once|on
 *
 * Prints the sum of what it received, and as it exits how many allocations there were. */
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "tests/support/scenario.h"

enum { PAIRS = 40 };

static atomic_long allocations;
static long first_failure;
static bool fails_on;

__attribute__((visibility("default"))) bool mpireq_test_allocation_fails(void) {
  const long number = ++allocations;
  return number == first_failure || (fails_on && number > first_failure);
}

static int exchange(MPI_Comm comm, MPI_Datatype type) {
  static int sent[PAIRS][3], received[PAIRS][3];
  MPI_Request requests[2 * PAIRS], persistent[2];
  int sum = 0;
  for (int at = 0; at < PAIRS; ++at) {
    sent[at][2] = at;
    MPI_Irecv(received[at], 1, type, 0, at, comm, &requests[2 * at]);
    MPI_Isend(sent[at], 1, type, 0, at, comm, &requests[2 * at + 1]);
  }
  MPI_Waitall(2 * PAIRS, requests, MPI_STATUSES_IGNORE);
  for (int at = 0; at < PAIRS; ++at) {
    REQUIRE(requests[2 * at] == MPI_REQUEST_NULL && requests[2 * at + 1] == MPI_REQUEST_NULL);
    sum += received[at][2];
  }
  MPI_Recv_init(received, 1, type, 0, 0, comm, &persistent[0]);
  MPI_Send_init(sent[PAIRS - 1], 1, type, 0, 0, comm, &persistent[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
    sum += received[0][2];
  }
  for (int at = 0; at < 2; ++at) MPI_Request_free(&persistent[at]);
  return sum;
}

static void print_allocations(void) { printf("allocations %ld\n", (long)allocations); }

int main(int argc, char** argv) {
  MPI_Comm copy;
  MPI_Datatype type;
  MPI_Request request, generalized;
  int total;
  first_failure = strtol(argv[1], NULL, 10);
  fails_on = strcmp(argv[2], "on") == 0;
  atexit(print_allocations);
  MPI_Init(&argc, &argv);
  MPI_Comm_dup(MPI_COMM_SELF, &copy);
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &generalized);
  const int sum = exchange(copy, type);
  MPI_Iallreduce(&sum, &total, 1, MPI_INT, MPI_SUM, copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Grequest_complete(generalized);
  MPI_Wait(&generalized, MPI_STATUS_IGNORE);
  MPI_Pcontrol(3);
  MPI_Type_free(&type);
  MPI_Comm_free(&copy);
  MPI_Finalize();
  printf("sum %d\n", total);
  return 0;
}
