/* Ways for rank 0 to end, while the others wait for it. */
#include <signal.h>

#include "tests/hang/programs/common.h"

static MPI_Request request;

static void finalize(void) { MPI_Finalize(); }
__attribute__((destructor)) static void last_of_all(void) {
  if (getenv("FINALIZE_LAST")) finalize();
}
static void leave(int number) { exit(0); }

static void only_rank_0(void) {
  MPI_Barrier(WORLD);
  if (rank != 0) RECEIVE(0, 0, WORLD);
}

SCENARIO(aborts) {
  only_rank_0();
  MPI_Abort(WORLD, 3);
}

SCENARIO(calls_exit) {
  MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request); /* left active */
  exit(0);                                          /* exits here */
}

SCENARIO(returns_at_once) {}

static void give_up(MPI_Comm* comm, int* code, ...) { exit(0); /* in a handler */ }

SCENARIO(exits_on_an_error) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(give_up, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Send(out, -1, MPI_INT, 0, 0, WORLD);
}

SCENARIO(leaks_in_a_later_session) {
  finalize();
#if MPI_VERSION >= 4
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "later", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Irecv(in, 1, MPI_INT, 0, 0, comm, &request); /* of the session */
#endif
}

/* The others may be killed for it, within MPI_Finalize. */
SCENARIO(crashes_when_finalized) {
  finalize();
  if (rank == 1) raise(SIGKILL);
}

SCENARIO(exits_on_a_signal) {
  MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
  signal(SIGTERM, leave);
  raise(SIGTERM);
}

SCENARIO(vanishes) { _exit(0); }

SCENARIO(finalizes_at_exit) { atexit(finalize); }

SCENARIO(finalizes_in_a_destructor) { setenv("FINALIZE_LAST", "1", 1); }

SCENARIO(finalizes_and_fails) {
  finalize();
  exit(5);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv); /* starts here */
  MPI_Comm_rank(WORLD, &rank);
  run_scenario(argv[1]);
  return 0;
}
