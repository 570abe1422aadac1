/* Correct on one rank, and past the limits of --check. */
#include <mpi.h>

enum { BLOCKS = 70000, REQUESTS = 263000, PUTS = 17000 };

static int places[BLOCKS], data[3 * BLOCKS];
static MPI_Request requests[REQUESTS];

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Datatype scattered;
  for (int i = 0; i < BLOCKS; i++) places[i] = 3 * i + i % 2;
  MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT, &scattered);
  MPI_Type_commit(&scattered);
  MPI_Irecv(data, 1, scattered, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&data[2], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Type_free(&scattered);
  for (int i = 2; i < REQUESTS; i++) {
    MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
  MPI_Win window;
  int* exposed;
  MPI_Win_allocate(sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  MPI_Win_lock_all(0, window);
  for (int i = 0; i < PUTS; i++) MPI_Put(&data[i], 1, MPI_INT, 0, i, 1, MPI_INT, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
