/* Handles, threads and calls outside MPI's own life. marked.py explains the comments. */
#include <pthread.h>

#include "tests/support/scenario.h"

static int values[8], number;

static void start(int level) {
  int provided;
  MPI_Init_thread(NULL, NULL, level, &provided);
  MPI_Comm_rank(WORLD, &rank);
}

static void in_a_thread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}

static void add(void* from, void* to, int* count, MPI_Datatype* type) {}
static void on_error(MPI_Comm* communicator, int* code, ...) {}

/* MPI may well crash on a freed handle. So each kind has a job, and the program ends it. */
#define STALE(Type, make, release, use) \
  Type handle, copy;                    \
  start(MPI_THREAD_SINGLE);             \
  make;                                 \
  copy = handle;                        \
  release(&handle);                     \
  use;                                  \
  _Exit(0)

SCENARIO(stale_communicator) {
  MPI_Comm handle, copy;
  start(MPI_THREAD_SINGLE);
  MPI_Comm_dup(WORLD, &handle); /* CREATED */
  copy = handle;
  MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, copy);
  MPI_Comm_free(&handle); /* FREED */
  /* ERROR: comm, a communicator that was already freed */
  MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, copy);
  _Exit(0);
}

SCENARIO(stale_datatype) {
  /* ERROR: MPI_Type_free was given datatype, a datatype that was already freed */
  STALE(MPI_Datatype, MPI_Type_dup(MPI_INT, &handle), MPI_Type_free, MPI_Type_free(&copy));
}

SCENARIO(stale_group) {
  /* ERROR: a group that was already freed */
  STALE(MPI_Group, MPI_Comm_group(WORLD, &handle), MPI_Group_free, MPI_Group_size(copy, values));
}

SCENARIO(stale_operation) {
  /* ERROR: an operation that was already freed */
  STALE(MPI_Op, MPI_Op_create(add, 1, &handle), MPI_Op_free, MPI_Op_commutative(copy, values));
}

SCENARIO(stale_info) {
  /* ERROR: an info object that was already freed */
  STALE(MPI_Info, MPI_Info_create(&handle), MPI_Info_free, MPI_Info_get_nkeys(copy, values));
}

#define NEW_WINDOW MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, values, &handle)
SCENARIO(stale_window) {
  /* ERROR: a window that was already freed */
  STALE(MPI_Win, NEW_WINDOW, MPI_Win_free, MPI_Win_fence(0, copy));
}

#define OPEN_FILE \
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &handle)
SCENARIO(stale_file) {
  /* ERROR: a file that was already freed */
  STALE(MPI_File, OPEN_FILE, MPI_File_close, MPI_File_get_amode(copy, values));
}

#define NEW_HANDLER MPI_Comm_create_errhandler(on_error, &handle)
SCENARIO(stale_error_handler) {
  /* ERROR: an error handler that was already freed */
  STALE(MPI_Errhandler, NEW_HANDLER, MPI_Errhandler_free, MPI_Comm_set_errhandler(WORLD, copy));
}

static int free_cached(MPI_Comm from, int key, void* cached, void* unused) {
  MPI_Comm_size(from, &number);
  for (int at = 0; at < 120; ++at) MPI_Type_free((MPI_Datatype*)cached + at);
  return MPI_SUCCESS;
}

/* ROMIO makes these handles by calls that mpireq sees too. */
static void ask_a_file(void) {
  char representation[MPI_MAX_DATAREP_STRING];
  MPI_Datatype element, view;
  MPI_Offset start;
  MPI_Group group;
  MPI_File handle;
  MPI_Info info;
  OPEN_FILE;
  MPI_Type_vector(2, 1, 2, MPI_INT, &view);
  MPI_Type_commit(&view);
  MPI_File_set_view(handle, 0, MPI_INT, view, "native", MPI_INFO_NULL);
  MPI_Type_free(&view);
  MPI_File_get_view(handle, &start, &element, &view, representation);
  MPI_Type_free(&view);
  MPI_File_get_info(handle, &info);
  MPI_Info_free(&info);
  MPI_File_get_group(handle, &group);
  MPI_Group_free(&group);
  MPI_File_close(&handle);
}

SCENARIO(handles_used_well) {
  static MPI_Datatype cached[120];
  MPI_Datatype pair, again, real;
  MPI_Group first, second;
  MPI_Errhandler handler;
  MPI_Comm copy;
  MPI_Aint unused;
  int key;
  start(MPI_THREAD_SINGLE);
  MPI_Comm_group(WORLD, &first);
  MPI_Comm_group(WORLD, &second);
  MPI_Group_free(&first);
  MPI_Group_size(second, &number);
  MPI_Group_free(&second);
  for (int round = 0; round < 200; ++round) {
    MPI_Comm_dup(WORLD, &copy);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
    MPI_Comm_get_errhandler(WORLD, &handler);
    MPI_Errhandler_free(&handler);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, &real);
  }
  MPI_Type_contiguous(2, MPI_INT, &pair);
  for (int at = 0; at < 120; ++at) MPI_Type_contiguous(at + 1, pair, &cached[at]);
  MPI_Type_free(&pair);
  MPI_Type_get_contents(cached[0], 1, 0, 1, values, &unused, &again);
  MPI_Type_size(again, &number);
  MPI_Type_free(&again);
  ask_a_file();
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_cached, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, cached);
  MPI_Finalize();
}

static void leak_types(int count) {
  MPI_Datatype type;
  while (count-- > 0) MPI_Type_contiguous(2, MPI_INT, &type);
}

SCENARIO(leaks) {
  MPI_Group group;
  MPI_Info info;
  MPI_Op operation;
  start(MPI_THREAD_SINGLE);
  for (int round = 0; round < 100; ++round) {
    MPI_Comm_group(WORLD, &group);     /* WARNING: 100 groups that this call made were never */
    MPI_Info_create(&info);            /* WARNING: 100 info objects */
    MPI_Op_create(add, 1, &operation); /* WARNING: 100 operations */
  }
  leak_types(99);
  MPI_Finalize();
}

SCENARIO(one_leak) {
  MPI_Datatype type;
  start(MPI_THREAD_SINGLE);
  MPI_Type_contiguous(2, MPI_INT, &type); /* WARNING: 1 datatype that this call made was never */
  MPI_Finalize();
}

SCENARIO(communicators_run_out) {
  MPI_Comm copy;
  start(MPI_THREAD_SINGLE);
  /* ERROR: MPI_Comm_dup failed, most likely because */
  for (int round = 0; round < 70000; ++round) MPI_Comm_dup(WORLD, &copy);
  _Exit(0);
}

SCENARIO(before_init) {
  MPI_Comm_rank(WORLD, &rank); /* ERROR: MPI_Comm_rank was called before MPI_Init */
}

static MPI_Comm kept;

SCENARIO(destructor_after_finalize) {
  void free_late(void);
  start(MPI_THREAD_SINGLE);
  MPI_Comm_dup(WORLD, &kept);
  atexit(free_late);
  MPI_Finalize();
}
void free_late(void) {
  MPI_Comm_free(&kept); /* ERROR: MPI_Comm_free was called after MPI_Finalize */
}

SCENARIO(init_twice) {
  start(MPI_THREAD_SINGLE);
  MPI_Init(NULL, NULL); /* ERROR: MPI_Init was called a second time */
}

SCENARIO(allowed_without_mpi) {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Initialized(&number);
  MPI_Get_version(&number, &number);
  start(MPI_THREAD_SINGLE);
  MPI_Finalize();
  MPI_Finalized(&number);
  MPI_Get_library_version(text, &number);
}

static void* ask_and_wait(void*);

SCENARIO(funneled) {
  start(MPI_THREAD_FUNNELED);
  in_a_thread(ask_and_wait);
  MPI_Finalize();
}
static void* ask_and_wait(void* unused) {
  MPI_Is_thread_main(&number);
  MPI_Comm_rank(WORLD, &number); /* WARNING: by a thread other than the one that called MPI_Init */
  MPI_Barrier(WORLD);            /* ERROR: the level provided is MPI_THREAD_FUNNELED */
  return unused;
}

static void* finalize(void*);

SCENARIO(finalized_by_another) {
  start(MPI_THREAD_SERIALIZED);
  in_a_thread(finalize);
}
static void* finalize(void* unused) {
  MPI_Finalize(); /* WARNING: by a thread other than the one that called MPI_Init */
  return unused;
}

static void* take_turns(void* unused) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  for (int round = 0; round < 20000; ++round) {
    pthread_mutex_lock(&mutex);
    MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Comm_rank(WORLD, &number);
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

SCENARIO(serialized_by_a_mutex) {
  pthread_t other;
  start(MPI_THREAD_SERIALIZED);
  pthread_create(&other, NULL, take_turns, NULL);
  take_turns(NULL);
  pthread_join(other, NULL);
  MPI_Finalize();
}

static void* start_and_finish(void* unused) {
  start(MPI_THREAD_FUNNELED);
  MPI_Barrier(WORLD);
  MPI_Finalize();
  return unused;
}

SCENARIO(main_thread_is_not_the_first) { in_a_thread(start_and_finish); }

static pthread_barrier_t meeting;
static void* call_meanwhile(void*);

/* Keeps its thread inside MPI for as long as the other's call takes. */
static void hold(void* from, void* to, int* count, MPI_Datatype* type) {
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
}

SCENARIO(two_calls_at_once) {
  MPI_Op operation;
  pthread_t other;
  start(MPI_THREAD_SERIALIZED);
  pthread_barrier_init(&meeting, NULL, 2);
  MPI_Op_create(hold, 1, &operation);
  pthread_create(&other, NULL, call_meanwhile, NULL);
  MPI_Allreduce(values, values + 1, 1, MPI_INT, operation, WORLD);
  pthread_join(other, NULL);
  MPI_Finalize();
}
static void* call_meanwhile(void* unused) {
  pthread_barrier_wait(&meeting);
  /* ERROR: while another thread was in MPI_Allreduce, which needs MPI_THREAD_MULTIPLE */
  MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  pthread_barrier_wait(&meeting);
  return unused;
}

int main(int argc, char** argv) {
  run_scenario(argv[1]);
  return 0;
}
