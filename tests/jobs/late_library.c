/* Holds a session from a library's constructor to its destructor, outside those of mpireq. */
#include <mpi.h>

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
static MPI_Session session;

static __attribute__((constructor)) void open_session(void) {
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
}

static __attribute__((destructor)) void close_session(void) { MPI_Session_finalize(&session); }
#endif
