/* Correct programs that do what a tool does not expect. */
#include <fcntl.h>
#include <setjmp.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/hang/programs/common.h"

enum { FILES = 100 };

__attribute__((noinline)) static void pass_message(int depth) {
  MPI_Request request;
  if (depth > 0) pass_message(depth - 1);
  MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Its own files take the numbers. MPI has lost its descriptors too, and so is not finalized. */
SCENARIO(closes_descriptors) {
  pass_message(0);
  for (int file = 3; file < 1024; ++file) close(file);
  for (int at = 0; at < FILES; ++at) {
    REQUIRE(open("own", O_RDWR | O_CREAT, 0600) >= 0);
  }
  pass_message(10);
  REQUIRE(close(creat("closed", 0600)) == 0);
  be_slow();
  struct stat status;
  REQUIRE(stat("own", &status) == 0 && status.st_size == 0);
  _exit(0);
}

/* The child lives on, with all that it inherited. */
SCENARIO(outlived_by_child) {
  pass_message(0);
  if (fork() == 0) be_slow();
  _exit(0);
}

static jmp_buf recover;
static void jump_away(MPI_Comm* comm, int* code, ...) { longjmp(recover, 1); }

/* MPI has ended the request by the time that it calls the handler. */
SCENARIO(jumps_out_of_wait) {
  static MPI_Request request;
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_away, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  for (int round = 0; round < 2; ++round) {
    if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
    if (rank == 0) continue;
    MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
    if (!setjmp(recover)) MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("null: %d\n", request == MPI_REQUEST_NULL);
    pass_message(2);
  }
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
