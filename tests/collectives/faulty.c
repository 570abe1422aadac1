/* Ranks that disagree on a collective. A mark names the communicator of the fault on its line. */
#include "tests/support/scenario.h"

static int in[64], out[64];

static MPI_Comm named(const char* name) {
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_set_name(comm, name);
  return comm;
}

SCENARIO(survived) {
  const int ones[2] = {1, 1}, starts[2] = {0, 8}, periodic = 1;
  MPI_Allreduce(out, in, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, named("op")); /* op */
  MPI_Bcast(in, 2, rank ? MPI_FLOAT : MPI_INT, 0, named("type"));            /* type */
  MPI_Bcast(in, rank ? 8 : 2, rank ? MPI_BYTE : MPI_INT, 0, named("bytes")); /* bytes */
  MPI_Bcast(in, 0, MPI_INT, rank, named("root"));                            /* root */
  MPI_Datatype type = rank ? MPI_UNSIGNED : MPI_INT;
  MPI_Gatherv(out, 1, type, in, ones, starts, MPI_INT, 0, named("gatherv")); /* gatherv */

  const MPI_Datatype sent[2] = {MPI_INT, MPI_INT}, expected[2] = {type, MPI_INT};
  MPI_Alltoallw(out, ones, starts, sent, in, ones, starts, expected, named("w")); /* w */
  MPI_Reduce_scatter(out, in, ones, type, MPI_SUM, named("scatter"));             /* scatter */

  MPI_Comm comm = named("extra");
  if (rank == 0) MPI_Bcast(in, 0, MPI_INT, 0, comm); /* extra */

  MPI_Request request;
  MPI_Iallreduce(out, in, 1, type, MPI_SUM, named("nonblocking"), &request); /* nonblocking */
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &comm);
  MPI_Comm_set_name(comm, "ring");
  MPI_Neighbor_allgather(out, 1, type, in, 1, type, comm); /* ring */

  MPI_Cart_create(named("periods"), 1, &size, &rank, 0, &comm); /* periods */

  MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - rank, 0, &comm);
  MPI_Comm_set_name(comm, "bridge");
  MPI_Bcast(in, 1, type, rank ? 0 : MPI_ROOT, comm); /* bridge */

  MPI_Win window;
  MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_set_name(window, "window");
  MPI_Win_fence(0, window);
  MPI_Win_fence(rank ? MPI_MODE_NOSUCCEED : 0, window); /* window */
  MPI_Win_free(&window);

  MPI_File file;
  MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  if (rank == 0) MPI_File_write_at_all(file, 0, out, 1, MPI_INT, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_File_write_all(file, out, 0, MPI_INT, MPI_STATUS_IGNORE); /* file */
  MPI_File_close(&file);
}

/* So that the compiler makes no second call site for the round with the fault. */
static volatile int faulty_round = 3;

/* Rank 0 keeps nothing but sums of that round. */
static void two_reductions(MPI_Comm comm, int round) {
  const int is_faulty = round == faulty_round && rank == 1;
  MPI_Allreduce(out, in, 3, MPI_LONG, MPI_MIN, comm);
  MPI_Allreduce(out, in, 3, MPI_LONG, is_faulty ? MPI_MIN : MPI_SUM, comm); /* once */
  REQUIRE(in[0] == 0);
}

SCENARIO(mid_run) {
  const MPI_Comm comms[3] = {named("once"), named("swapped"), named("blocks")};
  const int ones[2] = {1, 1}, starts[2] = {0, 8};
  for (int round = 0; round < 40; ++round) {
    two_reductions(comms[0], round);
    const int swaps = round == faulty_round && rank == 1;
    for (volatile int call = 0; call < 2; ++call) {
      MPI_Op op = call != swaps ? MPI_BOR : MPI_BAND;
      MPI_Allreduce(out, in, 1, MPI_INT, op, comms[1]); /* swapped */
    }
    MPI_Datatype type = round == faulty_round && rank == 1 ? MPI_FLOAT : MPI_INT;
    MPI_Gatherv(out, 1, type, in, ones, starts, MPI_INT, 0, comms[2]); /* blocks */
    MPI_Barrier(comms[2]);
  }
}

SCENARIO(freed_long_ago) {
  for (int round = 0; round < 100; ++round) {
    MPI_Comm comm = named("long_ago");
    two_reductions(comm, round);
    MPI_Comm_free(&comm);
  }
}

SCENARIO(truncated) {
  const int counts[2] = {1, 1}, starts[2] = {0, 8};
  MPI_Gatherv(out, 1 + rank, MPI_INT, in, counts, starts, MPI_INT, 0, WORLD); /* truncated */
  MPI_Barrier(WORLD);
}

SCENARIO(blocking_and_not) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) MPI_Ibarrier(WORLD, &request); /* blocking_and_not */
  if (rank == 0) MPI_Barrier(WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) { return run_in_world(argv[argc - 1]); }
