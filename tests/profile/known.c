/* Two ranks with known sizes, counts and sleeps. Rank 1 is late. */
#include <mpi.h>
#include <unistd.h>

static char buffer[1 << 16], other[8];
static int rank;

static void sizes(void) {
  MPI_Datatype row;
  MPI_Comm reversed;
  MPI_Type_vector(3, 2, 4, MPI_DOUBLE, &row);
  MPI_Type_set_name(row, "row");
  MPI_Type_commit(&row);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Comm_set_name(reversed, "reversed");
  for (int i = 0; i < 1000; i++) {
    const int count = i % 10 == 0 ? 100 : 1;
    if (rank == 0) MPI_Send(buffer, count, row, 0, 5, reversed);                    /* SEND */
    if (rank == 1) MPI_Recv(buffer, count, row, 1, 5, reversed, MPI_STATUS_IGNORE); /* RECV */
  }
  const int counts[2][2] = {{1, 2}, {3, 4}}, arriving[2][2] = {{1, 3}, {2, 4}}, places[2] = {0, 8};
  const int *out = counts[rank], *in = arriving[rank];
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Alltoallv(buffer, out, places, MPI_INT, buffer + 1024, in, places, MPI_INT, world);    /* V */
  MPI_Gather(rank == 0 ? MPI_IN_PLACE : other, 2 * rank, rank ? MPI_INT : MPI_DATATYPE_NULL, /* G */
             buffer, 2, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Comm_free(&reversed);
  MPI_Type_free(&row);
}

static void late_sender(void) {
  MPI_Request requests[2];
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Recv(other, 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(1000000);
    MPI_Send(other, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Irecv(other, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[0]);              /* LATE */
  MPI_Isend(buffer, 1, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[1]); /* INNOCENT */
  usleep(200000);
  MPI_Send(buffer, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* WAITALL */
}

static void persistent_and_polled(void) {
  MPI_Request requests[20];
  int flag, index;
  for (int i = 0; i < 20; i++) {
    MPI_Recv_init(buffer + 4 * i, 4, MPI_CHAR, 0, i, MPI_COMM_SELF, &requests[i]); /* PERSISTENT */
  }
  for (int round = 0; round < 5; round++) {
    MPI_Startall(20, requests);
    for (int i = 0; i < 30; i++)
      MPI_Testany(20, requests, &index, &flag, MPI_STATUS_IGNORE); /* ANY */
    for (int i = 0; i < 7; i++) MPI_Test(&requests[3], &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 20; i++) MPI_Send(other, 4, MPI_CHAR, 0, i, MPI_COMM_SELF);
    MPI_Waitall(20, requests, MPI_STATUSES_IGNORE);
  }
  for (int i = 0; i < 20; i++) MPI_Request_free(&requests[i]);
}

/* Quick calls, of which only some are timed. The sites take each other's records in turn. */
static void sampled(void) {
  MPI_Request requests[3], freed;
  MPI_Comm self = MPI_COMM_SELF;
  MPI_Send_init(other, 1, MPI_CHAR, 0, 0, self, &requests[2]); /* RESTARTED */
  for (int i = 0; i < 20000; i++) {
    MPI_Isend(other, 1, MPI_CHAR, MPI_PROC_NULL, 0, self, &freed);
    MPI_Request_free(&freed);
    MPI_Irecv(buffer, 1, MPI_CHAR, 0, 0, self, &requests[0]);            /* OWN */
    MPI_Isend(other, 1, MPI_CHAR, MPI_PROC_NULL, 0, self, &requests[1]); /* SHARED */
    MPI_Start(&requests[2]);                                             /* START */
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&requests[2]);
}

static void exchange(int times) {
  for (int i = 0; i < times; i++) {
    MPI_Request request;
    MPI_Irecv(buffer, 8, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request); /* CONTROLLED */
    MPI_Send(other, 8, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void controlled(void) {
  MPI_Request leaked;
  const int levels[] = {2, 0, 1, 3};
  for (int i = 0, times = 1; i < 5; i++, times *= 2) {
    exchange(times);
    if (i == 2) MPI_Irecv(buffer + 8, 1, MPI_CHAR, 0, 1, MPI_COMM_SELF, &leaked); /* PAUSED */
    if (i < 4) MPI_Pcontrol(levels[i]);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 1) {
    controlled();
  } else {
    sizes();
    late_sender();
    persistent_and_polled();
    sampled();
  }
  return MPI_Finalize(); /* FINALIZE */
}
