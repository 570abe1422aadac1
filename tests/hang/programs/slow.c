/* Correct programs that look hung until the file "go" appears. */
#include <signal.h>
#include <sys/mman.h>

#include "common.h"

SCENARIO(late_rank) {
  if (rank == 1) be_slow();
  MPI_Barrier(WORLD);
}

/* Rank 1 makes each call only once there is a file with the routine's name. */
#define LATE(routine, ...)             \
  if (rank == 1) await_file(#routine); \
  routine(__VA_ARGS__)

SCENARIO(each_family) {
  MPI_Comm part;
  MPI_Win window;
  MPI_File file;
  void* base;
  LATE(MPI_Sendrecv, out, 1, MPI_INT, 1 - rank, 5, in, 1, MPI_INT, 1 - rank, 5, WORLD,
       MPI_STATUS_IGNORE);
  LATE(MPI_Comm_split, WORLD, 0, -rank, &part);
  LATE(MPI_Alltoall, out, 1, MPI_INT, in, 1, MPI_INT, part);
  LATE(MPI_Win_allocate, 64, 1, MPI_INFO_NULL, part, &base, &window);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  LATE(MPI_Win_fence, 0, window);
  LATE(MPI_File_open, part, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  LATE(MPI_File_write_ordered, file, out, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Win_free(&window);
}

SCENARIO(wildcard) {
  if (rank == 2) be_slow();
  if (rank == 2) SEND(0, 5, WORLD);
  if (rank == 0) RECEIVE(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
  if (rank == 0) SEND(1, 5, WORLD);
  if (rank == 1) RECEIVE(0, 5, WORLD);
}

SCENARIO(any_of) {
  MPI_Request requests[2];
  int index;
  if (rank == 0) {
    MPI_Irecv(&in[0], 1, MPI_INT, 1, 5, WORLD, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_INT, 2, 5, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    SEND(1, 5, WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return;
  }
  if (rank == 1) RECEIVE(0, 5, WORLD);
  if (rank == 2) be_slow();
  SEND(0, 5, WORLD);
}

/* Rank 0 seems to wait for rank 1, whose message has long arrived. */
SCENARIO(partly_complete) {
  MPI_Request requests[2];
  if (rank == 0) {
    MPI_Irecv(&in[0], 1, MPI_INT, 1, 5, WORLD, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_INT, 2, 5, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    SEND(1, 5, WORLD);
    return;
  }
  if (rank == 2) be_slow();
  SEND(0, 5, WORLD);
  if (rank == 1) RECEIVE(0, 5, WORLD);
}

SCENARIO(polling) {
  MPI_Request request;
  int done = 0;
  if (rank == 1) {
    RECEIVE(0, 5, WORLD);
    SEND(0, 5, WORLD);
    return;
  }
  MPI_Irecv(in, 1, MPI_INT, 1, 5, WORLD, &request);
  while (access("go", F_OK) != 0) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* polling polls */
    usleep(1000);
  }
  SEND(1, 5, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void* send_late(void* unused) {
  be_slow();
  SEND(1 - rank, 5, WORLD);
  return unused;
}

SCENARIO(threads_one_at_work) {
  pthread_t thread;
  pthread_create(&thread, NULL, send_late, NULL);
  RECEIVE(1 - rank, 5, WORLD);
  pthread_join(thread, NULL);
}

static void* complete_late(void* request) {
  be_slow();
  MPI_Grequest_complete(*(MPI_Request*)request);
  return NULL;
}

SCENARIO(threads_generalized) {
  MPI_Request request, copy;
  pthread_t thread;
  MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &request);
  copy = request;
  pthread_create(&thread, NULL, complete_late, &copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  pthread_join(thread, NULL);
}

/* A page that takes long to come in makes a transfer as long as the test likes. */
static void* page;

static void bring_page_in(int signal_number) {
  be_slow();
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void answer_slowly(void) {
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, bring_page_in);
  MPI_Recv(page, 1, MPI_INT, 0, 5, WORLD, MPI_STATUS_IGNORE);
  SEND(0, 6, WORLD);
}

SCENARIO(long_transfer) {
  MPI_Request requests[2];
  if (rank == 1) return answer_slowly();
  MPI_Issend(out, 1, MPI_INT, 1, 5, WORLD, &requests[0]);
  MPI_Irecv(in, 1, MPI_INT, 1, 6, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

SCENARIO(long_delivery) {
  if (rank == 1) return answer_slowly();
  SEND(1, 5, WORLD);
  RECEIVE(1, 6, WORLD);
}

/* The send that rank 1 is taking in is no longer the latest of its line. */
static void send_twice(int (*send)(const void*, int, MPI_Datatype, int, int, MPI_Comm)) {
  if (rank == 1) answer_slowly();
  if (rank == 1) RECEIVE(0, 7, WORLD);
  if (rank == 1) return;
  for (volatile int tag = 5; tag <= 7; tag += 2) send(out, 1, MPI_INT, 1, tag, WORLD);
  RECEIVE(1, 6, WORLD);
}

SCENARIO(forgotten_send) { send_twice(MPI_Send); }

SCENARIO(buffered_send) {
  static char room[4096];
  MPI_Buffer_attach(room, sizeof room);
  send_twice(MPI_Bsend);
}

static void reduce_slowly(void* from, void* to, int* count, MPI_Datatype* type) {
  be_slow();
  memcpy(to, from, *count * sizeof(int));
}

SCENARIO(long_collective) {
  MPI_Op operation;
  MPI_Op_create(reduce_slowly, 1, &operation);
  MPI_Allreduce(out, in, 1, MPI_INT, operation, WORLD);
  MPI_Op_free(&operation);
}

static int send_at_the_end(MPI_Comm comm, int key, void* value, void* state) {
  send_late(state);
  return MPI_SUCCESS;
}

SCENARIO(finalize_callback) {
  int key;
  if (rank == 0) RECEIVE(1, 5, WORLD);
  if (rank == 0) return;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_at_the_end, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
