/* The details that mpireq_request_info gives, for copies, and from another thread. */
#include <mpireq/mpireq.h>
#include <pthread.h>

#include "tests/support/scenario.h"

static mpireq_info ask(MPI_Request copy) {
  mpireq_info info;
  REQUIRE(mpireq_request_info(copy, &info) == MPIREQ_SUCCESS);
  return info;
}

/* MPI gives these three one handle value. */
static void* ask_about_sends(void* sends) {
  for (int i = 0; i < 3; i++) {
    const mpireq_info info = ask(((MPI_Request*)sends)[i]);
    REQUIRE(info.kind == MPIREQ_KIND_ISEND && info.flavor == MPIREQ_FLAVOR_BASIC && info.active);
    REQUIRE(info.direction == MPIREQ_DIRECTION_SEND && info.peer == MPI_PROC_NULL);
    REQUIRE(info.tag == 10 + i && info.bytes == (int64_t)(i * sizeof(double)));
    REQUIRE(strcmp(info.routine, "MPI_Isend") == 0);
  }
  return NULL;
}

static void ask_about_persistent(void) {
  int values[6], flavor = 0;
  MPI_Request request;
  MPI_Datatype triple;
  MPI_Type_contiguous(3, MPI_INT, &triple);
  MPI_Type_commit(&triple);
  MPI_Recv_init(values, 2, triple, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  MPI_Type_free(&triple);
  const mpireq_info info = ask(request);
  REQUIRE(info.kind == MPIREQ_KIND_PERSISTENT && info.direction == MPIREQ_DIRECTION_RECEIVE);
  REQUIRE(!info.active && info.peer == MPI_ANY_SOURCE && info.tag == MPI_ANY_TAG);
  REQUIRE(info.bytes == sizeof values && info.partitions == 0);
  MPI_Start(&request);
  REQUIRE(ask(request).active);
  MPI_Send(&flavor, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  REQUIRE(!ask(request).active);
  REQUIRE(mpireq_request_flavor(request, &flavor) == 0 && flavor == MPIREQ_FLAVOR_PERSISTENT);
  MPI_Request old = request;
  MPI_Request_free(&request);
  REQUIRE(ask(request).kind == MPIREQ_KIND_NULL && ask(old).kind == MPIREQ_KIND_UNKNOWN);
}

int main(void) {
  double values[2] = {0};
  int kind = -1;
  MPI_Request sends[3];
  pthread_t other;
  MPI_Init(NULL, NULL);
  for (int i = 0; i < 3; i++) {
    MPI_Isend(values, i, MPI_DOUBLE, MPI_PROC_NULL, 10 + i, MPI_COMM_WORLD, &sends[i]);
  }
  REQUIRE(mpireq_request_kind(sends[0], NULL) == MPIREQ_ERR_ARG);
  if (mpireq_request_kind(sends[0], &kind) == MPIREQ_ERR_NOT_LOADED) {
    REQUIRE(kind == MPIREQ_KIND_UNKNOWN);
    puts("not loaded");
  } else {
    pthread_create(&other, NULL, ask_about_sends, sends);
    pthread_join(other, NULL);
    ask_about_persistent();
    puts("answered");
  }
  MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
  return MPI_Finalize();
}
