/* The messages that the programs here send, and how a test holds them up. */
#pragma once

#include <pthread.h>
#include <unistd.h>

#include "tests/support/scenario.h"

#define SEND(peer, tag, comm) MPI_Send(out, 1, MPI_INT, peer, tag, comm)
#define RECEIVE(peer, tag, comm) MPI_Recv(in, 1, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE)

static int in[1 << 20], out[1 << 20];

static inline void await_file(const char* name) {
  while (access(name, F_OK) != 0) usleep(20000);
}

/* Stands for work that takes as long as the test likes. */
static inline void be_slow(void) { await_file("go"); }
