/* Uses of pending buffers, and near misses. On two ranks. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tests/support/scenario.h"

#define IGNORE MPI_STATUS_IGNORE

static int peer;
static volatile double sink;
static volatile size_t row_bytes = 128 * sizeof(double);
static double grid[3][128], copy[128];
static MPI_Request requests[2];

static void receive_row(void) { MPI_Irecv(grid[0], 128, MPI_DOUBLE, peer, 0, WORLD, requests); }
static void send_row(void) { MPI_Isend(grid[2], 128, MPI_DOUBLE, peer, 0, WORLD, requests + 1); }
static void wait_for_rows(void) { MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); }

static void messages(void) {
  receive_row(), send_row();
  for (int x = 1; x < 127; ++x) grid[1][x] = grid[0][x] + grid[2][x];  // buffer-access
  wait_for_rows();

  receive_row(), send_row();
  for (int x = 0; x < 128; ++x) grid[2][x] = x + sink;  // buffer-access
  wait_for_rows();

  receive_row(), send_row();
  memcpy(copy, grid[0], row_bytes);  // buffer-access
  sink = copy[3];
  wait_for_rows();

  double sum = 0;
  MPI_Iallreduce(grid[1], &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD, requests);
  sink = sum;  // buffer-access
  MPI_Wait(requests, IGNORE);
}

static void origins(void) {
  double* cells;
  double fetched = 0;
  MPI_Win window;
  MPI_Win_allocate(16, 8, MPI_INFO_NULL, WORLD, &cells, &window);
  MPI_Win_fence(0, window);
  MPI_Get(&fetched, 1, MPI_DOUBLE, peer, 0, 1, MPI_DOUBLE, window);
  sink = fetched;  // buffer-access
  MPI_Win_fence(0, window);
  MPI_Put(&fetched, 1, MPI_DOUBLE, peer, 0, 1, MPI_DOUBLE, window);
  fetched = 7;  // buffer-access
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void add(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)count, (void)type;
  *(double*)inout += *(double*)in;
}

static void near_misses(void) {
  for (int round = 0; round < 20; ++round) {
    receive_row(), send_row();
    for (int x = 0; x < 128; ++x) grid[1][x] += grid[2][x];
    MPI_Barrier(WORLD); /* MPI fills the buffer in another call */
    MPI_Wait(requests, IGNORE);
    sink = grid[0][64];
    MPI_Wait(requests + 1, IGNORE);
    grid[2][64] = round;

    struct {
      char text[8];
      int value;
    } both = {"short", 0};
    MPI_Irecv(&both.value, 1, MPI_INT, peer, 1, WORLD, requests);
    sink = (double)strlen(*(char* volatile*)&(char*){both.text});
    MPI_Send(&round, 1, MPI_INT, peer, 1, WORLD);
    int total = 0;
    for (int done = 0; !done;) {
      MPI_Test(requests, &done, IGNORE);
      total += done ? both.value : 1; /* which a compiler may load in any case */
    }
    sink = total;
  }

  MPI_Datatype evens;
  MPI_Type_vector(64, 1, 2, MPI_DOUBLE, &evens);
  MPI_Type_commit(&evens);
  MPI_Irecv(grid[0], 1, evens, peer, 2, WORLD, requests);
  for (int x = 0; x < 64; ++x) copy[x] = grid[0][2 * x + 1];
  MPI_Send(copy, 64, MPI_DOUBLE, peer, 2, WORLD);
  MPI_Wait(requests, IGNORE);
  MPI_Type_free(&evens);

  MPI_Op own;
  MPI_Op_create(add, 1, &own);
  MPI_Iallreduce(grid[1], copy, 1, MPI_DOUBLE, own, WORLD, requests);
  MPI_Wait(requests, IGNORE);
  MPI_Op_free(&own);
}

SCENARIO(all) {
  peer = 1 - rank;
  signal(SIGTRAP, SIG_DFL);
  near_misses();
  messages();
  origins();
}

SCENARIO(filtered) {
  struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}) == 0);
  all();
}

int main(int argc, char** argv) { return run_in_world(argv[argc - 1]); }
