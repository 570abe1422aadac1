/* Collectives whose arguments differ between two ranks, as the standard allows. */
#include <pthread.h>

#include "tests/support/scenario.h"

static int in[64], out[64];

static void keep_first(void* a, void* b, int* count, MPI_Datatype* type) {
  (void)a, (void)b, (void)count, (void)type;
}

/* `pairs` times an int and a float. */
static MPI_Datatype mixed(int pairs) {
  const int lengths[4] = {1, 1, 1, 1};
  const MPI_Aint places[4] = {0, 4, 8, 12};
  const MPI_Datatype members[4] = {MPI_INT, MPI_FLOAT, MPI_INT, MPI_FLOAT};
  MPI_Datatype type;
  MPI_Type_create_struct(2 * pairs, lengths, places, members, &type);
  MPI_Type_commit(&type);
  return type;
}

static void signatures(void) {
  MPI_Bcast(in, rank ? 6 : 3, mixed(2 - rank), 0, WORLD);
  MPI_Bcast(in, rank ? 2 : 4, rank ? MPI_2INT : MPI_INT, 0, WORLD);
  MPI_Bcast(in, rank ? 2 : 8, rank ? MPI_INT : MPI_PACKED, 0, WORLD);
  MPI_Bcast(in, 0, rank ? MPI_DOUBLE : MPI_INT, 0, WORLD);
  const int counts[2] = {1, 2}, starts[2] = {0, 32};
  const MPI_Datatype types[2] = {MPI_2INT, MPI_INT};
  MPI_Alltoallw(out, counts, starts, types, in, counts, starts, types, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  /* MPI may give the second type the handle of the first. */
  for (int length = 1; length <= 2; ++length) {
    MPI_Datatype row;
    MPI_Type_contiguous(length, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_Bcast(in, 2 / (rank ? length : 1), rank ? row : MPI_INT, 0, WORLD);
    MPI_Type_free(&row);
  }
}

static void insignificant_arguments(void) {
  const int counts[2] = {7, 2}, starts[2] = {0, 8}, two = 2, open = 0;
  MPI_Gather(out, 1, MPI_INT, in, rank ? 5 : 1, rank ? MPI_DOUBLE : MPI_INT, 0, WORLD);
  MPI_Gatherv(rank ? out : MPI_IN_PLACE, 2, MPI_INT, in, rank ? NULL : counts, starts, MPI_INT, 0,
              WORLD);
  MPI_Scatterv(out, counts, starts, MPI_INT, rank ? in : MPI_IN_PLACE, 2, MPI_INT, 0, WORLD);
  MPI_Comm line;
  MPI_Cart_create(WORLD, 1, &two, &open, 0, &line);
  const int to_edge[2][2] = {{5, 1}, {1, 3}};
  MPI_Neighbor_alltoallv(out, to_edge[rank], starts, MPI_INT, in, to_edge[rank], starts, MPI_INT,
                         line);
  MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &line);
  MPI_Neighbor_allgather(out, 1 + rank, MPI_INT, in, 2 - rank, MPI_INT, line);
  const int zero = 0;
  MPI_Dist_graph_create_adjacent(WORLD, rank, &zero, MPI_UNWEIGHTED, 1 - rank, &(int){1},
                                 MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &line);
  MPI_Neighbor_allgather(out, rank ? 4 : 1, MPI_INT, in, rank ? 1 : 3, MPI_INT, line);
}

static void two_groups(void) {
  MPI_Comm bridge;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - rank, 0, &bridge);
  MPI_Allgather(out, 1 + rank, MPI_INT, in, 2 - rank, MPI_INT, bridge);
  MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, bridge);
  MPI_Comm_free(&bridge);
}

SCENARIO(near_misses) {
  signatures();
  insignificant_arguments();
  two_groups();
  MPI_Op ops[2];
  for (int at = 0; at < 2; ++at) MPI_Op_create(keep_first, 1, &ops[at]);
  MPI_Allreduce(out, in, 1, MPI_INT, ops[rank], WORLD);
#if MPI_VERSION >= 4
  if (rank == 0) MPI_Bcast_c(in, 1, MPI_INT, 0, WORLD);
  if (rank == 1) MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
#endif
  /* Only the order on each communicator matters. */
  MPI_Comm comms[2];
  MPI_Request requests[2];
  for (int at = 0; at < 2; ++at) MPI_Comm_dup(WORLD, &comms[at]);
  for (int at = 0; at < 2; ++at) {
    MPI_Ibcast(&in[at * 8], 1 + (at ^ rank), MPI_INT, 0, comms[at ^ rank], &requests[at]);
  }
  for (int at = 0; at < 2; ++at) MPI_Wait(&requests[at], MPI_STATUS_IGNORE);
  for (int call = 0; call < 40; ++call) MPI_Bcast(in, call, MPI_INT, 0, WORLD);
}

SCENARIO(refused) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Barrier(WORLD);
  if (rank == 1) REQUIRE(MPI_Bcast(in, 1, MPI_INT, size, WORLD) != MPI_SUCCESS);
  MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
  MPI_Barrier(WORLD);
}

/* Each round has calls that no earlier one had. */
static void* churn(void* parent) {
  for (int round = 0; round < 100; ++round) {
    MPI_Comm comm;
    char bytes[512];
    MPI_Comm_dup(*(MPI_Comm*)parent, &comm);
    MPI_Bcast(bytes, round, MPI_CHAR, 0, comm);
    MPI_Comm_free(&comm);
  }
  return NULL;
}

SCENARIO(two_threads) {
  MPI_Comm parents[2];
  pthread_t other;
  for (int at = 0; at < 2; ++at) MPI_Comm_dup(WORLD, &parents[at]);
  pthread_create(&other, NULL, churn, &parents[rank]);
  churn(&parents[1 - rank]);
  pthread_join(other, NULL);
}

SCENARIO(many_communicators) {
  MPI_Comm world = WORLD;
  for (int round = 0; round < 30; ++round) churn(&world);
}

int main(int argc, char** argv) { return run_in_world(argv[argc - 1]); }
