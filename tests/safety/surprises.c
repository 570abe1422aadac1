/* Programs that do what a tool does not expect. All but the last are correct. */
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

static void jump_on_errors(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_away, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
}

/* MPI has ended the request by the time that it calls the handler. */
SCENARIO(jumps_out_of_wait) {
  static MPI_Request request;
  jump_on_errors();
  for (int round = 0; round < 2; ++round) {
    if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
    if (rank == 0) continue;
    MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
    if (!setjmp(recover)) MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("null: %d\n", request == MPI_REQUEST_NULL);
    pass_message(2);
  }
}

SCENARIO(jumps_out_of_posts) {
  static MPI_Request request;
  jump_on_errors();
  if (!setjmp(recover)) MPI_Irecv(in, 1, MPI_INT, size, 0, WORLD, &request);
  MPI_Irecv(in, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
  if (!setjmp(recover)) MPI_Send(NULL, 1, MPI_INT, 1 - rank, 0, WORLD);
  MPI_Send(out, 1, MPI_INT, 1 - rank, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The refused call has no place in the order of collectives, nor in the copy's id. */
SCENARIO(jumps_out_of_a_collective) {
  MPI_Comm copy;
  jump_on_errors();
  if (rank == 0 && !setjmp(recover)) MPI_Bcast(in, 1, MPI_INT, size, WORLD);
  MPI_Comm_dup(WORLD, &copy);
  MPI_Sendrecv(out, 1, MPI_INT, 1 - rank, 0, in, 1, MPI_INT, 1 - rank, 0, copy, MPI_STATUS_IGNORE);
  MPI_Comm_free(&copy);
}

static int query_fails(void* state, MPI_Status* status) { return MPI_ERR_IN_STATUS; }

SCENARIO(wait_fails_in_status) {
  MPI_Request request;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Grequest_start(query_fails, free_nothing, cancel_nothing, NULL, &request);
  MPI_Grequest_complete(request);
  MPI_Status status;
  printf("%d\n", MPI_Wait(&request, &status) == MPI_SUCCESS);
}

static int copy_fails(MPI_Comm comm, int key, void* state, void* from, void* to, int* flag) {
  return 200;
}

SCENARIO(callback_returns_its_own_code) {
  int key;
  MPI_Comm copy;
  MPI_Comm_create_keyval(copy_fails, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(WORLD, key, NULL);
  MPI_Comm_dup(WORLD, &copy);
}

/* Each of the stacks is a finding of its own. */
__attribute__((noinline)) static void warn(int depth) {
  MPI_Request request;
  if (depth > 0) {
    warn(depth - 1);
    warn(depth - 1);
    return;
  }
  MPI_Recv_init(in, 1, MPI_INT, 0, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

SCENARIO(many_warnings) {
  MPI_Request request;
  warn(11);
  MPI_Isend(out, 1, MPI_INT, 0, 0, WORLD, &request);
  RECEIVE(0, 0, WORLD);
  ++out[0];
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
