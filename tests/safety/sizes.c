/* Usage: sizes events|handles|regions COUNT. Each is correct, but for one request that it leaks. */
#include <mpi.h>
#include <mpireq/regions.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;

static long events(int count) {
  long sum = 0;
  for (int step = 0; step < count; ++step) {
    int received;
    MPI_Request pair[2];
    MPI_Irecv(&received, 1, MPI_INT, 1 - rank, step % 1000, MPI_COMM_WORLD, &pair[0]);
    MPI_Isend(&step, 1, MPI_INT, 1 - rank, step % 1000, MPI_COMM_WORLD, &pair[1]);
    MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
    MPI_Wait(&pair[1], MPI_STATUS_IGNORE);
    if (step % 16 == 0) MPI_Barrier(MPI_COMM_WORLD);
    sum += received == step;
  }
  return sum;
}

/* All live at once. */
static long handles(int count) {
  struct Each {
    MPI_Datatype type;
    MPI_Group group;
    MPI_Info info;
    MPI_Request request;
  }* all = calloc(count, sizeof *all);
  static char room[1];
  MPI_Group world;
  long sum = 0;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  for (int at = 0; at < count; ++at) {
    MPI_Type_contiguous(at + 1, MPI_CHAR, &all[at].type);
    MPI_Type_commit(&all[at].type);
    MPI_Group_incl(world, 1, &rank, &all[at].group);
    MPI_Info_create(&all[at].info);
    MPI_Send_init(room, 0, all[at].type, 0, 0, MPI_COMM_SELF, &all[at].request);
  }
  for (int at = 0; at < count; ++at) {
    int size;
    MPI_Type_size(all[at].type, &size);
    sum += size == at + 1;
    MPI_Request_free(&all[at].request);
    MPI_Info_free(&all[at].info);
    MPI_Group_free(&all[at].group);
    MPI_Type_free(&all[at].type);
  }
  MPI_Group_free(&world);
  free(all);
  return sum;
}

/* Each has a name of its own, and the last hundred lie within each other. */
static long regions(int count) {
  long sum = 0;
  for (int at = 0; at < count; ++at) {
    char name[32];
    snprintf(name, sizeof name, "region %d", at);
    mpireq_region_begin(name);
    sum += events(1);
    if (at < count - 100) mpireq_region_end();
  }
  for (int open = 0; open < 100; ++open) mpireq_region_end();
  return sum;
}

int main(int argc, char** argv) {
  static int never;
  MPI_Request leaked;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long (*run)(int) = !strcmp(argv[1], "events")    ? events
                     : !strcmp(argv[1], "handles") ? handles
                                                   : regions;
  const long sum = run((int)strtol(argv[2], NULL, 10));
  MPI_Irecv(&never, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &leaked); /* BLAME */
  if (rank == 0) printf("%ld\n", sum);
  return MPI_Finalize();
}
