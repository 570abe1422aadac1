/* The always-on checks of handles: what must trip each, and near misses that must not. */
#include "tests/support/scenario.h"

static int data[1000];
static MPI_Request request;
static int flag;

static void complete_a_receive(void) {
  MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
  MPI_Request copy = request;
  MPI_Send(data + 1, 1, MPI_INT, 0, 0, WORLD);
  MPI_Wait(&copy, MPI_STATUS_IGNORE);
}

SCENARIO(stale_after_completion) {  // ERRONEOUS
  complete_a_receive();
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);  // EXPECT stale-handle error 1
}

SCENARIO(stale_after_free) {  // ERRONEOUS
  MPI_Send_init(data, 1, MPI_INT, 0, 0, WORLD, &request);
  MPI_Request copy = request;
  MPI_Request_free(&copy);
  MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);  // EXPECT stale-handle error 1
}

SCENARIO(never_set) {  // ERRONEOUS
  MPI_Request requests[2] = {MPI_REQUEST_NULL};
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);  // EXPECT stale-handle error 1
}

SCENARIO(stale_a_million_times) {  // DEFAULT_MODE EXCEPT intel, which ends the job at the first
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
  for (int i = 0; i <= 1000000; i++) {
    MPI_Request copy = request;
    MPI_Wait(&copy, MPI_STATUS_IGNORE);  // EXPECT stale-handle error 1000000
  }
}

SCENARIO(start_active) {                                   // ERRONEOUS
  MPI_Recv_init(data, 1, MPI_INT, 0, 0, WORLD, &request);  // RELATED created
  MPI_Start(&request);
  MPI_Start(&request);  // EXPECT bad-start error 1
}

SCENARIO(start_null_in_an_array) {  // ERRONEOUS
  MPI_Request requests[2];
  MPI_Send_init(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  requests[1] = MPI_REQUEST_NULL;
  MPI_Startall(2, requests);  // EXPECT bad-start error 1
}

SCENARIO(start_basic) {  // ERRONEOUS
  MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
  MPI_Start(&request);  // EXPECT bad-start error 1
}

SCENARIO(start_shared) {  // ERRONEOUS
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
  MPI_Start(&request);  // EXPECT bad-start error 1
}

SCENARIO(wait_before_start) {  // EXCEPT intel, whose MPI_Waitany completes it
  int index;
  MPI_Send_init(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);  // RELATED created
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);          // EXPECT never-started warning 1
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);  // EXPECT never-started warning 1
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

SCENARIO(cancel_null) {  // ERRONEOUS
  request = MPI_REQUEST_NULL;
  MPI_Cancel(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(free_null) {  // ERRONEOUS
  request = MPI_REQUEST_NULL;
  MPI_Request_free(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(free_collective) {  // ERRONEOUS
  MPI_Ibarrier(WORLD, &request);
  MPI_Request_free(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(cancel_collective) {  // ERRONEOUS
  MPI_Iallreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD, &request);
  MPI_Cancel(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(free_one_sided) {  // ERRONEOUS
  MPI_Win window;
  void* base = NULL;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, WORLD, (void*)&base, &window);
  MPI_Win_lock_all(0, window);
  MPI_Rput(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request);
  MPI_Request_free(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(complete_a_send_as_generalized) {              // ERRONEOUS
  MPI_Issend(data, 1, MPI_INT, 0, 0, WORLD, &request);  // RELATED created
  MPI_Grequest_complete(request);                       // EXPECT wrong-kind error 1
}

SCENARIO(generalized_completed_after_its_free) {  // COUNTS created=2 completed=1 freed=1
  MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &request);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &request);
  MPI_Request copy = request;
  MPI_Request_free(&request);
  MPI_Grequest_complete(copy);
}

SCENARIO(free_receives) {
  MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);  // RELATED created
  MPI_Request_free(&request);                          // EXPECT freed-receive warning 1
  MPI_Send(data + 9, 1, MPI_INT, 0, 0, WORLD);

  MPI_Irecv(data + 1, 1, MPI_INT, 0, 1, WORLD, &request);
  MPI_Cancel(&request);
  MPI_Request_free(&request);

  MPI_Irecv(data + 2, 1, MPI_INT, 0, 2, WORLD, &request);
  MPI_Send(data + 9, 1, MPI_INT, 0, 2, WORLD);
  while (!flag) MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);

  MPI_Recv_init(data + 3, 1, MPI_INT, 0, 3, WORLD, &request);
  MPI_Request_free(&request);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5

static void start_partitioned(void) {
  if (rank == 0) MPI_Psend_init(data, 4, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 4, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
}

SCENARIO(partitions_used_well) {  // RANKS 2 MPI4 COUNTS created=1 started=2 completed=2 freed=1
  int list[2] = {3, 0};
  start_partitioned();
  for (int round = 0; round < 2; round++) {
    if (round > 0) MPI_Start(&request);
    if (rank == 0) MPI_Pready_range(1, 2, request);
    if (rank == 0) MPI_Pready_list(2, list, request);
    if (rank == 1) MPI_Parrived(request, 3, &flag);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

SCENARIO(partition_twice) {  // RANKS 2 MPI4 ERRONEOUS
  start_partitioned();
  if (rank == 0) MPI_Pready_range(0, 2, request);
  if (rank == 0) MPI_Pready(2, request);  // EXPECT partition error 1
}

SCENARIO(partition_out_of_range) {  // RANKS 2 MPI4 ERRONEOUS
  start_partitioned();
  if (rank == 0) MPI_Pready(4, request);  // EXPECT partition error 1
}

SCENARIO(arrival_out_of_range) {  // RANKS 2 MPI4 ERRONEOUS
  start_partitioned();
  if (rank == 1) MPI_Parrived(request, -1, &flag);  // EXPECT partition error 1
}

SCENARIO(ready_on_a_receive) {  // RANKS 2 MPI4 ERRONEOUS
  start_partitioned();
  if (rank == 1) MPI_Pready(0, request);  // EXPECT wrong-kind error 1
}

SCENARIO(free_active_partitioned) {  // RANKS 2 MPI4 ERRONEOUS
  start_partitioned();
  if (rank == 0) MPI_Request_free(&request);  // EXPECT wrong-kind error 1
}

SCENARIO(free_persistent_collective) {  // MPI4 ERRONEOUS
  MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
  MPI_Request_free(&request);
  MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Request_free(&request);  // EXPECT wrong-kind error 1
}

#endif

int main(int argc, char** argv) { return run_in_world(argv[1]); }
