/* A program of several cases, of which its first argument names one. */
#pragma once

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CASE(name) \
  { #name, name }

struct Case {
  const char* name;
  void (*run)(void);
};

static int rank, size, in[1 << 20], out[1 << 20];

static inline void await_file(const char* name) {
  while (access(name, F_OK) != 0) usleep(20000);
}

/* Stands for work that takes as long as the test likes. */
static inline void be_slow(void) { await_file("go"); }

#define SEND(peer, tag, comm) MPI_Send(out, 1, MPI_INT, peer, tag, comm)
#define RECEIVE(peer, tag, comm) MPI_Recv(in, 1, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE)

/* Cases whose names start with "threads" get MPI_THREAD_MULTIPLE. */
static inline void start_case(int argc, char** argv, const struct Case* cases) {
  int provided;
  const int threads = strncmp(argv[1], "threads", 7) == 0;
  MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  while (strcmp(cases->name, argv[1]) != 0) ++cases;
  cases->run();
}

static inline int run_case(int argc, char** argv, const struct Case* cases) {
  start_case(argc, argv, cases);
  return MPI_Finalize();
}
