/* What the calls that test_routines.py writes take their arguments from, and what judges them. */
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#include <mpireq/mpireq.h>
#include <stdio.h>

enum { MOST = 256, SLOTS = 8 };

static MPI_Comm grid, made_communicator[MOST];
static MPI_Win window;
static MPI_File file;
static MPI_Message message;
static MPI_Datatype types[SLOTS];
static int buffers[MOST][3][SLOTS];
static const int int_ones[SLOTS] = {1, 1, 1, 1, 1, 1, 1, 1};
static const MPI_Count MPI_Count_ones[SLOTS] = {1, 1, 1, 1, 1, 1, 1, 1};
static const int int_steps[SLOTS] = {0, 4};
static const MPI_Aint MPI_Aint_steps[SLOTS] = {0, 4};

static int query(void* state, MPI_Status* status) { return state && !status; }
static int release(void* state) { return !state; }
static int cancel(void* state, int complete) { return !state && complete; }
static inline int wait_for(int count, void** states, double seconds, MPI_Status* status) {
  return count < 0 && states && seconds < 0 && status;
}

static MPI_Request request;
static struct {
  const char* name;
  MPI_Request copy;
} made[MOST];
static int count;

static void prepare(void) {
  static char pool[1 << 16];
  int size = 0, periodic = 0;
  void* base = NULL;
  MPI_Init(NULL, NULL);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &grid);
  MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, grid, (void*)&base, &window);
  MPI_Win_lock_all(0, window);
  MPI_File_open(grid, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_size(file, 4096);
  MPI_Buffer_attach(pool, sizeof pool);
  for (int i = 0; i < SLOTS; i++) types[i] = MPI_INT;
}

static void keep(const char* name, int result) {
  if (result != MPI_SUCCESS) printf("%s refused\n", name);
  if (result != MPI_SUCCESS) return;
  made[count].name = name;
  made[count++].copy = request;
}

/* All are live at once, so that values which MPI shares between kinds would show. */
static void judge(void) {
  int kinds[MOST];
  for (int i = 0; i < count; i++) {
    if (mpireq_request_kind(made[i].copy, &kinds[i]) != MPIREQ_SUCCESS) MPI_Abort(grid, 3);
    printf("%s %s\n", made[i].name, mpireq_kind_name(kinds[i]));
  }
  for (int i = 0; i < count; i++) {
    const int flavor = mpireq_kind_flavor(kinds[i]);
    if (flavor == MPIREQ_FLAVOR_GENERALIZED) MPI_Grequest_complete(made[i].copy);
    if (flavor == MPIREQ_FLAVOR_PERSISTENT) MPI_Start(&made[i].copy);
    if (flavor != MPIREQ_FLAVOR_PARTITIONED) MPI_Wait(&made[i].copy, MPI_STATUS_IGNORE);
    if (made[i].copy != MPI_REQUEST_NULL) MPI_Request_free(&made[i].copy);
  }
  MPI_File_close(&file);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}
