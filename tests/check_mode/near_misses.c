/* Correct on two ranks, though each part comes close to a fault that --check finds. */
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/support/scenario.h"

#define IGNORE MPI_STATUS_IGNORE

static int peer, data[64], other[64];
static MPI_Request r[8];

static void wait_all(int count) { MPI_Waitall(count, r, MPI_STATUSES_IGNORE); }
static void listen_at(void* buffer, int count, MPI_Request* request) {
  MPI_Irecv(buffer, count, MPI_INT, peer, 9, WORLD, request);
}
static void withdraw(MPI_Request* receive) {
  MPI_Cancel(receive);
  MPI_Wait(receive, IGNORE);
}

static void layouts(void) {
  MPI_Datatype column;
  MPI_Type_vector(8, 1, 8, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Irecv(&data[0], 1, column, peer, 0, WORLD, &r[0]);
  MPI_Irecv(&data[1], 1, column, peer, 1, WORLD, &r[1]);
  MPI_Isend(&data[2], 1, column, peer, 0, WORLD, &r[2]);
  MPI_Isend(&data[2], 1, column, peer, 1, WORLD, &r[3]);
  MPI_Type_free(&column);
  data[3] += 1;
  MPI_Irecv(data, 64, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[4]);
  MPI_Irecv(data, 0, MPI_INT, peer, 2, WORLD, &r[5]);
  MPI_Isend(data, 0, MPI_INT, peer, 2, WORLD, &r[6]);
  wait_all(7);

  struct {
    short value, gap;
    int index;
  } pair = {0};
  MPI_Isend(&pair, 1, MPI_SHORT_INT, peer, 0, WORLD, &r[0]);
  pair.gap = 1;
  MPI_Recv(other, 1, MPI_SHORT_INT, peer, 0, WORLD, IGNORE);
  wait_all(1);
}

static void known_complete(void) {
  int done = 0, *block = calloc(1, sizeof *block);
  MPI_Isend(data, 1, MPI_INT, peer, 0, WORLD, &r[0]);
  MPI_Isend(block, 1, MPI_INT, peer, 0, WORLD, &r[1]);
  MPI_Request_free(&r[1]);
  for (int i = 0; i < 2; i++) MPI_Recv(other, 1, MPI_INT, peer, 0, WORLD, IGNORE);
  while (!done) MPI_Request_get_status(r[0], &done, IGNORE);
  data[0] += 1;
  MPI_Barrier(WORLD);
  free(block);
  wait_all(1);

  block = calloc(1, sizeof *block);
  MPI_Recv_init(block, 1, MPI_INT, peer, 0, WORLD, &r[0]);
  MPI_Send_init(data, 1, MPI_INT, peer, 0, WORLD, &r[1]);
  for (int i = 0; i < 2; i++) {
    MPI_Sendrecv(block, 1, MPI_INT, peer, 1, data, 1, MPI_INT, peer, 1, WORLD, IGNORE);
    MPI_Startall(2, r);
    wait_all(2);
  }
  free(block);
  for (int i = 0; i < 2; i++) MPI_Request_free(&r[i]);
}

/* What does not count on a rank points at an active receive. */
static void collectives(void) {
  int *busy = &data[32], *counts = rank == 0 ? (int[]){1, 1} : busy;
  int *places = rank == 0 ? (int[]){0, 2} : busy, *at_root = rank == 0 ? other : busy;
  listen_at(busy, 8, &r[6]);
  listen_at(&other[1], 1, &r[7]);
  MPI_Igatherv(data, 1, MPI_INT, at_root, counts, places, MPI_INT, 0, WORLD, &r[0]);
  MPI_Ireduce(data, at_root + 4, 1, MPI_INT, MPI_SUM, 0, WORLD, &r[1]);
  MPI_Iscatter(rank == 0 ? data : busy, 1, MPI_INT, rank == 0 ? MPI_IN_PLACE : &other[8], 1,
               MPI_INT, 0, WORLD, &r[2]);
  MPI_Iallreduce(MPI_IN_PLACE, &other[9], 1, MPI_INT, MPI_SUM, WORLD, &r[3]);
  MPI_Iallgather(MPI_IN_PLACE, 64, MPI_DATATYPE_NULL, &other[10], 1, MPI_INT, WORLD, &r[4]);
  MPI_Iexscan(data, rank == 0 ? busy : &other[12], 1, MPI_INT, MPI_SUM, WORLD, &r[5]);
  wait_all(6);

  MPI_Comm bridge, line;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, peer, 5, &bridge);
  MPI_Igather(rank == 0 ? busy : data, 1, MPI_INT, at_root, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0,
              bridge, &r[0]);
  wait_all(1);
  MPI_Comm_free(&bridge);

  /* Each end of the line has one neighbour, and one block that stays as it is. */
  MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
  listen_at(&other[20 + rank], 1, &r[5]);
  MPI_Ineighbor_alltoall(data, 1, MPI_INT, &other[20], 1, MPI_INT, line, &r[0]);
  data[rank] += 1;
  wait_all(1);
  MPI_Comm_free(&line);
  for (int i = 5; i < 8; i++) withdraw(&r[i]);
}

static void windows(void) {
  MPI_Win window;
  int* exposed;
  MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &exposed, &window);
  MPI_Win_lock_all(0, window);
  MPI_Rput(data, 1, MPI_INT, peer, 0, 1, MPI_INT, window, &r[0]);
  MPI_Win_flush_local(peer, window);
  data[0] += 1;
  MPI_Rget(data, 1, MPI_INT, peer, 4, 1, MPI_INT, window, &r[1]);
  MPI_Rget_accumulate(data, 1, MPI_INT, other, 1, MPI_INT, peer, 8, 1, MPI_INT, MPI_NO_OP, window,
                      &r[2]);
  MPI_Win_unlock_all(window);
  MPI_Sendrecv_replace(data, 1, MPI_INT, peer, 0, peer, 0, WORLD, IGNORE);
  wait_all(3);
  MPI_Win_free(&window);
}

/* Like a device's memory, the page cannot be read while mpireq looks. MPI reads it only later. */
static void unreadable(void) {
  int* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Isend(page, 1, MPI_INT, peer, 0, WORLD, &r[0]);
  MPI_Recv(other, 1, MPI_INT, peer, 0, WORLD, IGNORE);
  MPI_Barrier(WORLD);
  mprotect(page, 4096, PROT_NONE);
  wait_all(1);
  MPI_Datatype nothing;
  MPI_Type_contiguous(0, MPI_INT, &nothing);
  MPI_Type_commit(&nothing);
  MPI_Isend(page, 1, nothing, peer, 0, WORLD, &r[0]);
  MPI_Recv(page, 1, nothing, peer, 0, WORLD, IGNORE);
  wait_all(1);
  MPI_Type_free(&nothing);
  /* MPI refuses the tag before it reads. */
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  if (MPI_Isend(page, 1, MPI_INT, peer, -5, WORLD, &r[0]) == MPI_SUCCESS) abort(); /* REFUSED */
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  munmap(page, 4096);
}

static ucontext_t caller, coroutine;

static void hold_a_receive(void) {
  int local;
  listen_at(&local, 1, &r[0]);
  swapcontext(&coroutine, &caller);
  MPI_Wait(&r[0], IGNORE);
}

/* The coroutine's buffer lies beneath the other calls' frames, yet lives. */
static void coroutines(void) {
  static char stack[1 << 20];
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, hold_a_receive, 0);
  swapcontext(&caller, &coroutine);
  MPI_Barrier(WORLD);
  MPI_Cancel(&r[0]);
  swapcontext(&caller, &coroutine);
}

static MPI_Win flushed_window;

static void put_and_flush(void) {
  const int local = 1;
  MPI_Rput(&local, 1, MPI_INT, peer, 0, 1, MPI_INT, flushed_window, &r[0]);
  MPI_Win_flush(peer, flushed_window);
}

/* The request outlives the stack that its buffer was on. */
static void coroutine_that_is_gone(void) {
  const size_t size = 1 << 20;
  int* cell;
  void* stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &flushed_window);
  MPI_Win_lock_all(0, flushed_window);
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, put_and_flush, 0);
  swapcontext(&caller, &coroutine);
  mprotect(stack, size, PROT_NONE);
  MPI_Wait(&r[0], IGNORE);
  munmap(stack, size);
  MPI_Win_unlock_all(flushed_window);
  MPI_Win_free(&flushed_window);
}

static void completed_after_it_was_freed(void) {
  MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &r[0]);
  r[1] = r[0];
  MPI_Request_free(&r[0]);
  MPI_Grequest_complete(r[1]);
}

/* Enough requests for handle values to be used again. */
static void* churn(void* tag) {
  for (int i = 0; i < 10000; i++) {
    int* in = malloc(sizeof *in);
    MPI_Request pair[2];
    MPI_Irecv(in, 1, MPI_INT, 0, *(int*)tag, MPI_COMM_SELF, &pair[0]);
    MPI_Isend(&i, 1, MPI_INT, 0, *(int*)tag, MPI_COMM_SELF, &pair[1]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    if (*in != i) abort();
    free(in);
  }
  return NULL;
}

static void threads(void) {
  pthread_t second;
  pthread_create(&second, NULL, churn, &(int){1});
  churn(&(int){2});
  pthread_join(second, NULL);
}

static void partitions(void) {
#if MPI_VERSION >= 4
  MPI_Precv_init(other, 2, 1, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &r[0]);
  MPI_Psend_init(data, 2, 1, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &r[1]);
  MPI_Startall(2, r);
  data[0] += 1;
  MPI_Pready(0, r[1]);
  MPI_Sendrecv(data, 1, MPI_INT, peer, 1, &data[1], 1, MPI_INT, peer, 1, WORLD, IGNORE);
  MPI_Pready(1, r[1]);
  for (int arrived = 0; !arrived;) MPI_Parrived(r[0], 0, &arrived);
  MPI_Sendrecv_replace(other, 1, MPI_INT, peer, 1, peer, 1, WORLD, IGNORE);
  wait_all(2);
  for (int i = 0; i < 2; i++) MPI_Request_free(&r[i]);
#endif
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  peer = 1 - rank;
  layouts();
  known_complete();
  collectives();
  windows();
  unreadable();
  coroutines();
  coroutine_that_is_gone();
  completed_after_it_was_freed();
  threads();
  partitions();
  return MPI_Finalize();
}
