/* Routines that some MPIs lack, found by weak symbols. It leaks one request. */
#include "exchange.h"

int MPIX_Barrier_init(MPI_Comm communicator, MPI_Info info, MPI_Request* request);
int MPI_Buffer_iflush(MPI_Request* request);
int MPI_Isendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int send_tag,
                          int from, int receive_tag, MPI_Comm communicator, MPI_Request* request);
#pragma weak MPIX_Barrier_init
#pragma weak MPI_Buffer_iflush
#pragma weak MPI_Isendrecv_replace

SCENARIO(newest_routine) {
  static char buffer[1024];
  MPI_Request request;
  int value = 0;
  if (MPI_Buffer_iflush) {
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Buffer_iflush(&request);
  } else if (MPI_Isendrecv_replace) {
    MPI_Isendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, &request);
  } else {
    MPI_Ibarrier(MPI_COMM_SELF, &request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Request request;
  const volatile int lacks[] = {!MPIX_Barrier_init, !MPI_Buffer_iflush, !MPI_Isendrecv_replace};
  MPI_Init(&argc, &argv);
  printf("%d %d %d\n", lacks[0], lacks[1], lacks[2]); /* Any sooner, and Intel's MPI_Init fails. */
  exchange(MPI_COMM_WORLD);
  if (argc > 1) run_scenario(argv[1]);
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request); /* BLAME */
  MPI_Finalize();
  return 0;
}
