#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exchange.h"

static char* program;
static MPI_Request pending;
static int inbox;

SCENARIO(ring) { exchange(MPI_COMM_WORLD); }

static void* exchange_in_thread(void* communicator) {
  exchange(*(MPI_Comm*)communicator);
  return NULL;
}

SCENARIO(threads) {
  MPI_Comm copies[2];
  pthread_t workers[2];
  for (int i = 0; i < 2; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
  for (int i = 0; i < 2; ++i) pthread_create(&workers[i], NULL, exchange_in_thread, &copies[i]);
  for (int i = 0; i < 2; ++i) pthread_join(workers[i], NULL);
  for (int i = 0; i < 2; ++i) MPI_Comm_free(&copies[i]);
}

static void at_finalize(MPI_Comm_delete_attr_function* destructor) {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destructor, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
}

static int exchange_at_end(MPI_Comm self, int key, void* value, void* state) {
  ring();
  return MPI_SUCCESS;
}

static void exchange_on_error(MPI_Comm* communicator, int* code, ...) { ring(); }

static int exchange_on_query(void* state, MPI_Status* status) {
  ring();
  return query_nothing(state, status);
}

SCENARIO(callbacks) {
  MPI_Errhandler handler;
  MPI_Status status;
  at_finalize(exchange_at_end);
  MPI_Comm_create_errhandler(exchange_on_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER);
  MPI_Grequest_start(exchange_on_query, free_nothing, cancel_nothing, NULL, &pending); /* SITE */
  MPI_Grequest_complete(pending);
  MPI_Wait(&pending, &status);
}

/* Optimised, these two leave no frame: MPI seems to call itself. */
static int end_in_barrier(MPI_Comm self, int key, void* value, void* state) {
  return MPI_Ibarrier(MPI_COMM_WORLD, &pending);
}

static int end_in_wait(MPI_Comm self, int key, void* value, void* state) {
  return MPI_Wait(&pending, MPI_STATUS_IGNORE);
}

SCENARIO(tail_calls) {
  at_finalize(end_in_wait);
  at_finalize(end_in_barrier);
}

/* On two ranks the barrier has a handle of its own; alone, it may share one. */
SCENARIO(free_after_status) {
  const MPI_Comm communicators[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
  for (int i = 0; i < 2; ++i) {
    MPI_Ibarrier(communicators[i], &pending);
    for (int done = 0; !done;) MPI_Request_get_status(pending, &done, MPI_STATUS_IGNORE);
    MPI_Request_free(&pending);
  }
}

SCENARIO(children) {
  int status = -1;
  MPI_Irecv(&inbox, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &pending);
  const pid_t child = fork();
  if (child == 0) exit(0); /* with the destructors of every library, and a live request */
  waitpid(child, &status, 0);
  REQUIRE(status == 0 && system("exit 3") == 3 << 8);
  MPI_Send(&status, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  ring();
}

SCENARIO(spawn) {
  char* arguments[] = {"spawn", NULL};
  MPI_Comm other;
  MPI_Comm all;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
  }
  MPI_Intercomm_merge(other, 0, &all);
  exchange(all);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&other);
}

/* The ranks' blocks interleave, so that collective I/O exchanges messages. */
SCENARIO(files) {
  int data[64] = {0};
  MPI_File file;
  MPI_Datatype strided;
  MPI_Type_vector(64, 1, 2, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  REQUIRE(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                        &file) == MPI_SUCCESS);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_iwrite_at(file, 1024 + rank * 256, data, 64, MPI_INT, &pending);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, strided, "native",
                    MPI_INFO_NULL);
  MPI_File_write_all(file, data, 64, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_File_iread_at(file, 0, data, 64, MPI_INT, &pending);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  if (!getenv("NO_IREAD_ALL")) {
    MPI_File_iread_at_all(file, 0, data, 64, MPI_INT, &pending);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
  }
  MPI_File_close(&file);
  MPI_Type_free(&strided);
}

int main(int argc, char** argv) {
  program = argv[0];
  start_world(argv[1]);
  run_scenario(argv[1]);
  MPI_Finalize(); /* FINALIZE */
  return 0;
}
