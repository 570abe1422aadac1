/* Programs that never end. */
#include "common.h"

SCENARIO(other_tag) {
  if (rank == 0) SEND(1, 5, WORLD); /* other_tag sends */
  RECEIVE(1 - rank, 6, WORLD);
}

SCENARIO(other_communicator) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_set_name(copy, "halo");
  if (rank == 0) SEND(1, 5, copy);
  RECEIVE(1 - rank, 5, WORLD);
}

SCENARIO(other_peer) {
  if (rank == 0) SEND(2, 5, WORLD);
  if (rank == 1) RECEIVE(0, 5, WORLD);
  MPI_Barrier(WORLD);
}

/* Neither completes without hearing from the other, whatever the algorithm. */
SCENARIO(other_collective) {
  if (rank == 0) MPI_Bcast(in, 1, MPI_INT, 1, WORLD);
  if (rank == 1) MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 1, WORLD);
}

SCENARIO(other_root) { MPI_Bcast(in, 1, MPI_INT, 1 - rank, WORLD); }

SCENARIO(crossed_collectives) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Barrier(rank == 0 ? WORLD : copy);
}

SCENARIO(finalized_peer) {
  if (rank == 0) RECEIVE(1, 5, WORLD);
}

SCENARIO(head_to_head) {
  MPI_Send(out, 1 << 20, MPI_INT, 1 - rank, 5, WORLD);
  MPI_Recv(in, 1 << 20, MPI_INT, 1 - rank, 5, WORLD, MPI_STATUS_IGNORE);
}

SCENARIO(buffered) {
  MPI_Buffer_attach(&in[1024], 4096);
  MPI_Bsend(out, 1, MPI_INT, 1 - rank, 5, WORLD);
  RECEIVE(1 - rank, 5, WORLD);
  MPI_Probe(1 - rank, 5, WORLD, MPI_STATUS_IGNORE);
}

SCENARIO(wildcard) {
  if (rank != 0) SEND(0, 5, WORLD);
  for (int count = 0; rank == 0 && count < size; ++count) RECEIVE(MPI_ANY_SOURCE, 5, WORLD);
  MPI_Barrier(WORLD);
}

SCENARIO(any_of) {
  MPI_Request requests[2];
  int index;
  MPI_Irecv(&in[0], 1, MPI_INT, (rank + 1) % size, 5, WORLD, &requests[0]);
  MPI_Irecv(&in[1], 1, MPI_INT, (rank + 2) % size, 5, WORLD, &requests[1]);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
}

/* Rank 2 could still answer one of the receives, but never the other. */
SCENARIO(all_of) {
  MPI_Request requests[2];
  if (rank == 2) be_slow();
  MPI_Irecv(&in[0], 1, MPI_INT, 1 - rank, 5, WORLD, &requests[0]);
  MPI_Irecv(&in[1], 1, MPI_INT, 2, 5, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void* receive_in_thread(void* unused) {
  MPI_Recv(&in[1], 1, MPI_INT, 1 - rank, 6, WORLD, MPI_STATUS_IGNORE);
  return unused;
}

SCENARIO(threads_all_blocked) {
  pthread_t thread;
  pthread_create(&thread, NULL, receive_in_thread, NULL);
  RECEIVE(1 - rank, 5, WORLD);
}

/* The world's ranks 0 and 2 are ranks 1 and 0 of their half. */
SCENARIO(in_a_split) {
  MPI_Comm half, copy;
  MPI_Comm_split(WORLD, rank % 2, -rank, &half);
  MPI_Comm_dup(half, &copy);
  if (rank == 1) be_slow();
  if (rank == 0) SEND(0, 4, copy);
  RECEIVE(rank / 2, 5, copy);
}

SCENARIO(across_groups) {
  MPI_Comm half, both;
  MPI_Comm_split(WORLD, rank % 2, -rank, &half);
  MPI_Intercomm_create(half, 0, WORLD, rank == 1 ? 2 : 1, 9, &both);
  if (rank == 2) be_slow();
  if (rank == 0) SEND(0, 4, both);
  RECEIVE(rank, 5, both);
}

SCENARIO(partitions) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(out, 4, 1, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(in, 4, 1, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready_range(0, 2, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
