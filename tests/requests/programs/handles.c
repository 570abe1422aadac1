/* Correct programs that move, copy, recycle and fail requests in every way that MPI allows. */
#include <pthread.h>

#include "tests/support/scenario.h"

static int data[1000];

enum { MANY = 64 };

static void post(MPI_Request* request, int tag) {
  MPI_Irecv(&data[tag + 1], 1, MPI_INT, 0, tag, WORLD, request);
}
static void send_to_self(int tag) { MPI_Send(data, 1, MPI_INT, 0, tag, WORLD); }

/* An array that is being polled is changed behind the poll's back, and values come round again. */
SCENARIO(polled_array_changes) {  // COUNTS created=2064 completed=2064 live=0 peak_live=64
  MPI_Request requests[MANY];
  int index, flag, count, indices[MANY];
  for (int i = 0; i < MANY; i++) post(&requests[i], i);
  for (int round = 0; round < 2000; round++) {
    const int at = round * 7 % MANY;
    MPI_Testany(MANY, requests, &index, &flag, MPI_STATUS_IGNORE);
    REQUIRE(!flag);
    send_to_self(at);
    MPI_Request copy = requests[at];
    if (round % 4 == 0) MPI_Wait(&copy, MPI_STATUS_IGNORE);
    if (round % 4 == 1) MPI_Waitany(MANY, requests, &index, MPI_STATUS_IGNORE);
    if (round % 4 == 2) MPI_Waitsome(MANY, requests, &count, indices, MPI_STATUSES_IGNORE);
    for (count = 0; round % 4 == 3 && count == 0;) {
      MPI_Testsome(MANY - at, requests + at, &count, indices, MPI_STATUSES_IGNORE);
    }
    post(&requests[at], at);
  }
  for (int i = 0; i < MANY; i++) send_to_self(i);
  for (int left = MANY; left > 0; left--) {
    MPI_Waitany(left, requests, &index, MPI_STATUS_IGNORE);
    requests[index] = requests[left - 1];
  }
}

SCENARIO(started_null_receive_drained) {  // COUNTS created=1 started=3 completed=3 freed=1
  MPI_Request request;
  // EXCEPT intel, where the loop never ends
  MPI_Recv_init(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
  for (int round = 0; round < 3; round++) {
    MPI_Start(&request);
    for (int index = 0; index != MPI_UNDEFINED;)
      MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

/* Where the libraries differ most. Whatever is still live afterwards is completed one by one. */
static void truncated(MPI_Status* statuses, int testing) {
  MPI_Request requests[3];
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  if (rank == 1) {
    for (int tag = 0; tag < 3; tag++) MPI_Send(data, tag == 1 ? 2 : 1, MPI_INT, 0, tag, WORLD);
  }
  for (int tag = 0; rank == 0 && tag < 3; tag++) {
    MPI_Irecv(&data[10 * tag], 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
  }
  MPI_Barrier(WORLD);
  if (rank == 1) return;
  int flag = 0;
  while (testing && !flag && MPI_Testall(3, requests, &flag, statuses) == MPI_SUCCESS) continue;
  if (!testing) MPI_Waitall(3, requests, statuses);
  for (int i = 0; i < 3; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

SCENARIO(error_with_statuses) {  // RANKS 2 FAILS COUNTS created=3 completed=3 live=0
  MPI_Status statuses[3];
  truncated(statuses, 0);
}
SCENARIO(error_without_statuses) {  // RANKS 2 FAILS COUNTS created=3 completed=3 live=0
  truncated(MPI_STATUSES_IGNORE, 0);
}
SCENARIO(error_in_a_test) {  // RANKS 2 FAILS COUNTS created=3 completed=3 live=0
  MPI_Status statuses[3];
  truncated(statuses, 1);
}

SCENARIO(error_in_a_persistent_request) {  // RANKS 2 FAILS COUNTS created=1 live=0
  MPI_Request request;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  if (rank == 1) MPI_Send(data, 2, MPI_INT, 0, 0, WORLD);
  if (rank == 1) return;
  MPI_Recv_init(data, 1, MPI_INT, 1, 0, WORLD, &request);
  MPI_Start(&request);
  REQUIRE(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
}

SCENARIO(refused_call_creates_nothing) {  // FAILS COUNTS created=0
  MPI_Request request;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  REQUIRE(MPI_Isend(data, 1, MPI_INT, 7, 0, WORLD, &request) != MPI_SUCCESS);
}

/* On Open MPI this receive gets a stand-in, which must give the same status. */
SCENARIO(null_receive_keeps_its_status) {  // COUNTS created=4 completed=3 freed=1
  MPI_Request send, receive;
  MPI_Status bare, tracked;
  int count = -1, cancelled = -1;
  MPI_Recv(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &bare);
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &send);
  MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &receive);
  MPI_Wait(&receive, &tracked);
  MPI_Get_count(&tracked, MPI_INT, &count);
  MPI_Test_cancelled(&tracked, &cancelled);
  REQUIRE(count == 0 && cancelled == 0);
#ifdef OPEN_MPI
  REQUIRE(tracked.MPI_SOURCE == bare.MPI_SOURCE && tracked.MPI_TAG == bare.MPI_TAG);
#endif
  MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &receive);
  MPI_Cancel(&receive);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &receive);
  MPI_Request_free(&receive);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
}

enum { THREADS = 4, ROUNDS = 3000 };

static void* exchange(void* communicator) {
  MPI_Comm own = *(MPI_Comm*)communicator;
  int in = 0, out = 0;
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Request requests[3];
    MPI_Irecv(&in, 1, MPI_INT, 0, 0, own, &requests[0]);
    MPI_Isend(&out, 1, MPI_INT, 0, 0, own, &requests[1]);
    MPI_Ibarrier(own, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

SCENARIO(threads_share_recycled_values) {  // COUNTS created=36000 completed=36000 live=0
  pthread_t threads[THREADS];
  MPI_Comm communicators[THREADS];
  for (int i = 0; i < THREADS; i++) MPI_Comm_dup(WORLD, &communicators[i]);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, exchange, &communicators[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < THREADS; i++) MPI_Comm_free(&communicators[i]);
}

static void* wait_for_pair(void* requests) {
  MPI_Waitall(2, (MPI_Request*)requests, MPI_STATUSES_IGNORE);
  return NULL;
}

static void hand_over(int rounds) {
  for (int round = 0; round < rounds; round++) {
    MPI_Request requests[2];
    pthread_t other;
    post(&requests[0], 0);
    MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    pthread_create(&other, NULL, wait_for_pair, requests);
    pthread_join(other, NULL);
  }
}

SCENARIO(short_lived_threads_complete) {  // COUNTS created=2000 completed=2000 live=0
  hand_over(1000);
}

SCENARIO(threads_hide_no_leak) {  // COUNTS created=21 completed=20 live=1
  MPI_Request request;
  hand_over(10);
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);  // EXPECT leak error 1
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
