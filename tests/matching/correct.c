/* Near misses, on two ranks: nothing here may give a finding. */
#include <pthread.h>

#include "common.h"

static void pass(int sent, MPI_Datatype as, int room, MPI_Datatype into) {
  if (rank == 0) MPI_Send(out, sent, as, 1, 0, comm);
  if (rank == 1) MPI_Recv(in, room, into, 0, 0, comm, IGNORE);
}

static void equal_signatures(void) {
  MPI_Datatype strided;
  MPI_Datatype renamed;
  MPI_Type_vector(3, 2, 4, MPI_INT, &strided);
  MPI_Type_dup(MPI_INT, &renamed);
  MPI_Type_set_name(renamed, "MPI_FLOAT");
  pass(1, committed(strided), 6, MPI_INT);
  pass(3, MPI_2INT, 2, row(3, renamed));
  pass(1, MPI_DOUBLE_INT, 1, pair(1, MPI_DOUBLE, MPI_INT));
  pass(1, pair(0, MPI_FLOAT, MPI_INT), 1, MPI_INT);
  pass(1, pair(2, MPI_SHORT_INT, MPI_SHORT_INT), 3, MPI_SHORT_INT);
  pass(40, MPI_FLOAT_INT, 1, pair(39, MPI_FLOAT_INT, MPI_FLOAT_INT));
  pass(1, MPI_LONG_LONG, 1, MPI_LONG_LONG_INT);
  pass(1, MPI_C_COMPLEX, 1, MPI_C_FLOAT_COMPLEX);
  pass(8, MPI_BYTE, 2, row(5, MPI_BYTE));
  pass(2, MPI_INT, 1, pair(2, MPI_INT, MPI_DOUBLE));
  pass(0, MPI_INT, 1, MPI_DOUBLE);
  pass(1, row(0, MPI_INT), 0, MPI_DOUBLE);
  pass(2, MPI_INT, 8, MPI_PACKED);
  pass(8, MPI_PACKED, 2, MPI_INT);
}

static int destroyed;
static int destroy(MPI_Datatype type, int key, void* value, void* state) {
  (void)type, (void)key, (void)value, (void)state;
  ++destroyed;
  return MPI_SUCCESS;
}

/* A handle that comes back for another type; looking into a type must not free its parts. */
static void short_lived_types(void) {
  int key = 0;
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, destroy, &key, NULL);
  for (int round = 0; round < 4; ++round) {
    MPI_Datatype basic = round % 2 ? MPI_INT : MPI_FLOAT;
    MPI_Datatype part = row(1, basic);
    MPI_Datatype whole = row(2, part);
    MPI_Type_set_attr(part, key, NULL);
    destroyed = 0;
    pass(1, whole, 2, basic);
    REQUIRE(destroyed == 0);
    MPI_Type_free(&whole);
    MPI_Type_free(&part);
  }
}

/* Each wildcard takes the first message, though it is completed last or its status is ignored. */
static void wildcards(void) {
  for (int tag = 0; tag < 4; ++tag) {
    MPI_Request request;
    MPI_Status status;
    if (rank == 0) {
      MPI_Send(out, 1, MPI_INT, 1, tag, comm);
      MPI_Send(out, 1, MPI_DOUBLE, 1, tag, comm);
      continue;
    }
    MPI_Irecv(in, 1, MPI_INT, tag % 2 ? MPI_ANY_SOURCE : 0, MPI_ANY_TAG, comm, &request);
    MPI_Recv(in + 1, 1, MPI_DOUBLE, 0, tag, comm, IGNORE);
    MPI_Wait(&request, tag < 2 ? &status : IGNORE);
  }
}

static void matched_probes_received_out_of_order(void) {
  MPI_Message first;
  MPI_Message second;
  MPI_Request request;
  if (rank == 0) {
    MPI_Send(out, 1, MPI_INT, 1, 0, comm);
    MPI_Send(out, 1, MPI_DOUBLE, 1, 0, comm);
    MPI_Send(out, 1, MPI_CHAR, 1, 0, comm);
    return;
  }
  MPI_Probe(0, 0, comm, IGNORE);
  MPI_Mprobe(0, 0, comm, &first, IGNORE);
  for (int found = 0; !found;) MPI_Improbe(0, 0, comm, &found, &second, IGNORE);
  MPI_Recv(in, 1, MPI_CHAR, 0, 0, comm, IGNORE);
  MPI_Mrecv(in, 1, MPI_DOUBLE, &second, IGNORE);
  MPI_Imrecv(in, 1, MPI_INT, &first, &request);
  MPI_Wait(&request, IGNORE);
}

static void cancelled_receives(void) {
  for (int round = 0; round < 2; ++round) {
    MPI_Request request;
    MPI_Status status;
    if (rank == 1) {
      MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, comm, &request);
      MPI_Cancel(&request);
      MPI_Wait(&request, round == 0 ? &status : IGNORE);
    }
    MPI_Barrier(comm);
    pass(1, MPI_INT, 1, MPI_INT);
  }
}

/* Whether it can be cancelled is up to MPI. */
static void cancelled_send(void) {
  int cancelled = 0;
  MPI_Request request;
  MPI_Status status;
  if (rank == 0) {
    MPI_Isend(out, 1, MPI_DOUBLE, 1, 0, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
  }
  MPI_Bcast(&cancelled, 1, MPI_INT, 0, comm);
  if (rank == 1 && !cancelled) MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, comm, IGNORE);
  pass(1, MPI_INT, 1, MPI_INT);
}

/* Starts set the order, and a request that is never started sends nothing. */
static void persistent(void) {
  MPI_Request requests[3];
  if (rank == 0) {
    MPI_Send_init(out, 1, MPI_CHAR, 1, 0, comm, &requests[2]);
    MPI_Send_init(out, 1, MPI_DOUBLE, 1, 0, comm, &requests[1]);
    MPI_Send_init(out, 1, MPI_INT, 1, 0, comm, &requests[0]);
  } else {
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, comm, &requests[0]);
    MPI_Recv_init(in + 1, 1, MPI_DOUBLE, 0, 0, comm, &requests[1]);
    MPI_Recv_init(in + 2, 1, MPI_FLOAT, 0, 0, comm, &requests[2]);
  }
  for (int index = 0; index < 6; ++index) {
    MPI_Start(&requests[index % 2]);
    MPI_Wait(&requests[index % 2], IGNORE);
  }
  for (int index = 0; index < 3; ++index) MPI_Request_free(&requests[index]);
}

static void odd_sends(void) {
  MPI_Request request;
  MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, comm);
  MPI_Sendrecv(out, 1, MPI_INT, rank, 0, in, 1, MPI_INT, rank, 0, comm, IGNORE);
  MPI_Sendrecv(out, 1, rank ? MPI_INT : MPI_FLOAT, 1 - rank, 0, in, 1, rank ? MPI_FLOAT : MPI_INT,
               1 - rank, 0, comm, IGNORE);
  MPI_Isend(out, 1, MPI_INT, 1 - rank, 1, comm, &request);
  MPI_Request_free(&request);
  MPI_Recv(in, 1, MPI_INT, 1 - rank, 1, comm, IGNORE);
  if (rank == 1) MPI_Pcontrol(0);
  pass(1, MPI_CHAR, 1, MPI_CHAR);
  MPI_Pcontrol(2);
  MPI_Pcontrol(1);
  pass(1, MPI_INT, 1, MPI_INT);
}

static void communicators(void) {
  MPI_Comm reversed;
  MPI_Comm inter = bridge();
  MPI_Comm_split(comm, 0, -rank, &reversed);
  if (rank == 0) {
    MPI_Send(out, 1, MPI_INT, 0, 0, reversed);
    MPI_Send(out, 1, MPI_DOUBLE, 0, 0, inter);
  } else {
    MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, inter, IGNORE);
    MPI_Recv(in, 1, MPI_INT, 1, 0, reversed, IGNORE);
  }
  MPI_Comm_free(&reversed);
  MPI_Comm_free(&inter);
}

static void* send_many(void* type) {
  for (int round = 0; round < 200; ++round) MPI_Send(out, 1, *(MPI_Datatype*)type, 1, 0, comm);
  return NULL;
}

/* The receiver tells each message's type by its size. */
static void racing_threads(void) {
  MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE};
  if (rank == 0) {
    pthread_t other;
    pthread_create(&other, NULL, send_many, &types[0]);
    send_many(&types[1]);
    pthread_join(other, NULL);
  }
  for (int round = 0; rank == 1 && round < 400; ++round) {
    MPI_Status status;
    int bytes = 0;
    MPI_Probe(0, 0, comm, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    MPI_Recv(in, 1, types[bytes == sizeof(double)], 0, 0, comm, IGNORE);
  }
}

#if MPI_VERSION >= 4
/* Partitioned requests match only each other, however each side divides the buffer. */
static void newer_routines(void) {
  MPI_Request request;
  MPI_Datatype large;
  MPI_Type_create_struct_c(2, (MPI_Count[]){2, 1}, (MPI_Count[]){0, 16},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &large);
  if (rank == 0) MPI_Psend_init(out, 2, 2, MPI_FLOAT, 1, 0, comm, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(in, 1, 4, MPI_FLOAT, 0, 0, comm, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready_range(0, 1, request);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
  pass(1, committed(large), 1, pair(2, MPI_INT, MPI_DOUBLE));
}
#endif

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  run(equal_signatures);
  run(short_lived_types);
  run(wildcards);
  run(matched_probes_received_out_of_order);
  run(cancelled_receives);
  run(cancelled_send);
  run(persistent);
  run(odd_sends);
  run(communicators);
  if (provided == MPI_THREAD_MULTIPLE) run(racing_threads);
#if MPI_VERSION >= 4
  run(newer_routines);
#endif
  MPI_Finalize();
  return 0;
}
