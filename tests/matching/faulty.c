/* Faults, on two ranks. A comment in capitals says what a line must be named for: SENT is the other
   end of the next RECEIVED. */
#include <signal.h>

#include "common.h"

static void size_t_sent_as_int(void) {
  size_t length = 7;
  if (rank == 0) MPI_Send(&length, 1, MPI_INT, 1, 3, comm);                   /* SENT */
  if (rank == 1) MPI_Recv(&length, 1, MPI_UNSIGNED_LONG, 0, 3, comm, IGNORE); /* RECEIVED */
}

static void types(void) {
  MPI_Datatype sent = pair(2, MPI_INT, MPI_FLOAT);
  MPI_Datatype expected = pair(2, MPI_INT, MPI_UNSIGNED);
  if (rank == 0) MPI_Send(out, 1, sent, 1, 0, comm);                 /* SENT */
  if (rank == 1) MPI_Recv(in, 1, expected, 0, 0, comm, IGNORE);      /* RECEIVED */
  if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 0, comm);              /* SENT */
  if (rank == 1) MPI_Recv(in, 8, MPI_BYTE, 0, 0, comm, IGNORE);      /* RECEIVED */
  if (rank == 0) MPI_Send(out, 1, MPI_2INT, 1, 0, comm);             /* SENT */
  if (rank == 1) MPI_Recv(in, 1, MPI_FLOAT_INT, 0, 0, comm, IGNORE); /* RECEIVED */
}

/* The totals are right, so only the order shows these. */
static void swapped(void) {
  MPI_Request request;
  MPI_Message message;
  MPI_Status status;
  if (rank == 1) {
    MPI_Irecv(in, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
  }
  MPI_Barrier(comm);
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 0, comm); /* SENT */
  if (rank == 1) {
    MPI_Irecv(in, 1, MPI_FLOAT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request); /* RECEIVED */
    MPI_Wait(&request, &status);
  }
  if (rank == 0) MPI_Send(out, 1, MPI_FLOAT, 1, 0, comm); /* SENT */
  if (rank == 1) {
    MPI_Mprobe(MPI_ANY_SOURCE, 0, comm, &message, &status);
    MPI_Mrecv(in, 1, MPI_UNSIGNED, &message, IGNORE); /* RECEIVED */
  }
  if (rank == 0) MPI_Send(out, 1, MPI_UNSIGNED, 1, 0, comm);              /* SENT */
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, MPI_ANY_TAG, comm, &status); /* RECEIVED */
}

static void other_routines(void) {
  MPI_Request request;
  MPI_Comm inter = bridge();
  const int none = MPI_PROC_NULL;
  MPI_Pcontrol(0);
  if (rank == 0) MPI_Send_init(out, 1, MPI_INT, 0, 0, inter, &request);  /* SENT */
  if (rank == 1) MPI_Recv_init(in, 1, MPI_FLOAT, 0, 0, inter, &request); /* RECEIVED */
  MPI_Start(&request);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
  MPI_Pcontrol(1);
  if (rank == 0) MPI_Sendrecv_replace(in, 1, MPI_INT, 1, 1, none, 1, comm, IGNORE);  /* SENT */
  if (rank == 1) MPI_Sendrecv_replace(in, 1, MPI_LONG, none, 1, 0, 1, comm, IGNORE); /* RECEIVED */
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 2, comm);                              /* SENT */
  if (rank == 1) MPI_Recv(in, 1, MPI_FLOAT, MPI_ANY_SOURCE, 2, comm, IGNORE);        /* RECEIVED */
#if MPI_VERSION >= 4
  MPI_Info info = MPI_INFO_NULL;
  if (rank == 0) MPI_Psend_init(out, 1, 1, MPI_INT, 1, 3, comm, info, &request);  /* SENT */
  if (rank == 1) MPI_Precv_init(in, 1, 1, MPI_FLOAT, 0, 3, comm, info, &request); /* RECEIVED */
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
  MPI_Wait(&request, IGNORE);
  MPI_Request_free(&request);
#endif
}

static void never_received(void) {
  MPI_Request request;
  MPI_Status status;
  if (rank == 1) {
    MPI_Irecv(in, 1, MPI_INT, 0, 1, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
  }
  MPI_Barrier(comm);
  if (rank == 1) {
    MPI_Recv(in, 1, MPI_INT, 0, 0, comm, IGNORE);
    MPI_Probe(0, 2, comm, IGNORE);
    return;
  }
  MPI_Send(out, 1, MPI_INT, 1, 0, comm);
  MPI_Send(out, 1, MPI_INT, 1, 0, comm);            /* UNMATCHED */
  MPI_Send(out, 0, MPI_INT, 1, 1, comm);            /* UNMATCHED */
  MPI_Isend(out, 1, MPI_INT, 1, 2, comm, &request); /* UNMATCHED */
  MPI_Request_free(&request);
}

SCENARIO(each_kind) {
  run(size_t_sent_as_int);
  run(types);
  run(swapped);
  run(other_routines);
  run(never_received);
}

/* MPI ends the job. */
SCENARIO(truncated) {
  if (rank == 0) MPI_Send(out, 1, MPI_UNSIGNED_LONG, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

SCENARIO(truncated_wildcard) {
  if (rank == 0) MPI_Send(out, 2, MPI_INT, 1, 0, MPI_COMM_WORLD); /* TOO LONG */
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* A wildcard has taken the first message unnoticed, and the last is still to be received. */
SCENARIO(killed) {
  MPI_Request request;
  if (rank == 0) {
    MPI_Send(out, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Send(out, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Send(out, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
  MPI_Recv(in + 1, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, IGNORE);
  raise(SIGKILL);
}

/* No fault of matching: MPI refuses the first send, so there is no such message. */
SCENARIO(refused) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  REQUIRE(MPI_Send(NULL, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  REQUIRE(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, IGNORE);
}

/* The receive fails, but it has taken the message. */
SCENARIO(survived) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  truncated();
}

/* The last is an error, although its first byte is only a warning. */
SCENARIO(bytes) {
  if (rank == 0) MPI_Send(out, 4, MPI_BYTE, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(in, 4, MPI_UNSIGNED_CHAR, 0, 0, WORLD, IGNORE);
  if (rank == 0) MPI_Send(out, 4, MPI_CHAR, 1, 1, WORLD);
  if (rank == 1) MPI_Recv(in, 4, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, IGNORE);
  if (rank == 0) MPI_Send(out, 1, pair(1, MPI_BYTE, MPI_INT), 1, 2, WORLD);
  if (rank == 1) MPI_Recv(in, 1, pair(1, MPI_CHAR, MPI_FLOAT), 0, 2, WORLD, IGNORE);
}

static void to_itself(MPI_Datatype sent, MPI_Datatype expected, int tag) {
  MPI_Sendrecv(out, 1, sent, 0, tag, in, 1, expected, 0, tag, MPI_COMM_WORLD, IGNORE);
}

SCENARIO(repeated) {
  for (int round = 0; round < 1000000; ++round) {
    to_itself(MPI_INT, MPI_FLOAT, 0);
    if (round % 100 == 0) to_itself(MPI_INT, MPI_INT, 0);
  }
}

/* A small log is full between a send and its receive. */
SCENARIO(many_tags) {
  MPI_Request request;
  to_itself(MPI_INT, MPI_FLOAT, 0);
  MPI_Isend(out + 1, 1, MPI_INT, 0, 32767, MPI_COMM_WORLD, &request);
  for (int tag = 1; tag < 20000; ++tag) to_itself(MPI_INT, MPI_INT, tag);
  MPI_Recv(in, 1, MPI_INT, 0, 32767, MPI_COMM_WORLD, IGNORE);
  MPI_Wait(&request, IGNORE);
}

int main(int argc, char** argv) { return run_in_world(argv[1]); }
