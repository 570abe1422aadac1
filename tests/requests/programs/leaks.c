/* leak and unfreed, under shared, copied and recycled handle values. */
#include "tests/support/scenario.h"

static int data[1000];

SCENARIO(receive_never_matched) {
  MPI_Request request;
  MPI_Irecv(data, 1, MPI_INT, 0, 1, WORLD, &request);  // EXPECT leak error 1
}

SCENARIO(cancelled_is_still_active) {
  MPI_Request waited, forgotten;
  MPI_Irecv(data, 1, MPI_INT, 0, 1, WORLD, &waited);
  MPI_Irecv(data + 1, 1, MPI_INT, 0, 1, WORLD, &forgotten);  // EXPECT leak error 1
  MPI_Cancel(&waited);
  MPI_Cancel(&forgotten);
  MPI_Wait(&waited, MPI_STATUS_IGNORE);
}

SCENARIO(status_does_not_complete) {
  MPI_Request request;
  int flag = 0;
  MPI_Ibarrier(WORLD, &request);  // EXPECT leak error 1
  while (!flag) MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
}

SCENARIO(variable_tells_shared_values_apart) {  // COUNTS created=3 completed=2 live=1 peak_live=3
  MPI_Request first, second, third;
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &first);
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &second);  // EXPECT leak error 1
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 2, WORLD, &third);
  MPI_Wait(&third, MPI_STATUS_IGNORE);
  MPI_Wait(&first, MPI_STATUS_IGNORE);
}

SCENARIO(overwritten_one_is_blamed) {
  MPI_Request request;
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);  // EXPECT leak error 1
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(long_array_of_shared_values) {  // COUNTS created=9001 completed=9000 live=1
  static MPI_Request requests[9001];
  const int nobody = MPI_PROC_NULL;
  for (int i = 0; i < 9000; i++) MPI_Isend(data, 1, MPI_INT, nobody, 0, WORLD, &requests[i]);
  MPI_Isend(data, 1, MPI_INT, nobody, 1, WORLD, &requests[9000]);  // EXPECT leak error 1
  MPI_Waitall(9000, requests, MPI_STATUSES_IGNORE);
}

SCENARIO(copies_give_candidates) {  // COUNTS created=2 completed=1 live=1
  // DEFAULT_MODE
  MPI_Request first, second;
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &first);   // RELATED candidate
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &second);  // EXPECT leak error 1
  MPI_Request copy = second;
  MPI_Wait(&copy, MPI_STATUS_IGNORE);
}

SCENARIO(freed_send_is_no_leak) {  // RANKS 2 COUNTS created=20 completed=0 freed=20 live=0
  for (int i = 0; rank == 0 && i < 20; i++) {
    MPI_Request request;
    MPI_Issend(data + 1, 1, MPI_INT, i % 2 ? 1 : MPI_PROC_NULL, 0, WORLD, &request);
    MPI_Request_free(&request);
  }
  for (int i = 0; rank == 1 && i < 10; i++)
    MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
}

SCENARIO(persistent_left_inactive_or_active) {  // COUNTS created=3 started=2 completed=1 live=3
  MPI_Request requests[3];
  const int nobody = MPI_PROC_NULL;
  MPI_Send_init(data, 1, MPI_INT, nobody, 0, WORLD, requests);     // EXPECT unfreed warning 1
  MPI_Recv_init(data + 1, 1, MPI_INT, 0, 0, WORLD, &requests[1]);  // EXPECT leak error 1
  MPI_Recv_init(data + 2, 1, MPI_INT, 0, 1, WORLD, &requests[2]);  // EXPECT unfreed warning 1
  MPI_Startall(2, requests);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

SCENARIO(too_short_a_wait) {  // COUNTS created=40 completed=39
  MPI_Request requests[40];
  for (int i = 0; i < 40; i++) {
    MPI_Irecv(&data[i + 1], 1, MPI_INT, 0, i, WORLD, &requests[i]);  // EXPECT leak error 1
    MPI_Send(data, 1, MPI_INT, 0, i, WORLD);
  }
  MPI_Waitall(39, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
