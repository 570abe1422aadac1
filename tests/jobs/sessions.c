#include "exchange.h"

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
static MPI_Session open_and_use(void) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm communicator;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
  MPI_Group_free(&group);
  exchange(communicator);
  MPI_Comm_free(&communicator);
  return session;
}

SCENARIO(alone) {
  MPI_Session session = open_and_use();
  MPI_Session_finalize(&session);
}

SCENARIO(only_itself) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm communicator;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://SELF", &group);
  MPI_Comm_create_from_group(group, "self", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
  MPI_Group_free(&group);
  MPI_Comm_free(&communicator);
  MPI_Session_finalize(&session);
}

SCENARIO(reopened) {
  alone();
  alone();
}

static void world(void) {
  MPI_Init(NULL, NULL);
  exchange(MPI_COMM_WORLD);
  MPI_Finalize();
}

SCENARIO(around_init) {
  MPI_Session session = open_and_use();
  world();
  MPI_Session_finalize(&session);
}

SCENARIO(within_init) {
  MPI_Init(NULL, NULL);
  alone();
  exchange(MPI_COMM_WORLD);
  MPI_Finalize();
}

SCENARIO(after_finalize) {
  world();
  alone();
}

SCENARIO(exits_in_a_session_after_finalize) {
  world();
  open_and_use();
  _Exit(0);
}

SCENARIO(leak) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm communicator;
  MPI_Request request;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "leak", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, communicator, &request); /* BLAME */
  MPI_Comm_free(&communicator);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
}

int main(int argc, char** argv) {
  if (argc > 1) run_scenario(argv[1]);
  return 0;
}
#else
int main(void) { return 1; }
#endif
