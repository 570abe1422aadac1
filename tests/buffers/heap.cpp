#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>
#include <vector>

#include "send.h"

#define WORLD MPI_COMM_WORLD

static int rank;

CASE allocators() {
  int* plain = static_cast<int*>(malloc(4 * sizeof(int)));  // allocated
  SEND(plain, 4, MPI_INT);
  SEND(plain, 5, MPI_INT);                                     // heap buffer-size
  SEND(plain + 3, 2, MPI_INT);                                 // heap buffer-size
  plain = static_cast<int*>(realloc(plain, 5 * sizeof(int)));  // allocated
  SEND(plain, 5, MPI_INT);
  SEND(plain, 6, MPI_INT);  // heap buffer-size
  free(plain);
  char* mapped = static_cast<char*>(calloc(1000, 500));  // allocated
  SEND(mapped + 499990, 10, MPI_BYTE);
  SEND(mapped + 499990, 11, MPI_BYTE);  // heap buffer-size
  free(mapped);
  void* aligned = nullptr;
  if (posix_memalign(&aligned, 256, 100) != 0) abort();  // allocated
  SEND(aligned, 101, MPI_BYTE);                          // heap buffer-size
  free(aligned);
  double* array = new double[3];  // allocated
  SEND(array, 4, MPI_DOUBLE);     // heap buffer-size
  delete[] array;
  std::vector<float> values(10);
  SEND(values.data(), 10, MPI_DOUBLE);  // heap buffer-size
  void* from_mpi = nullptr;
  MPI_Alloc_mem(40, MPI_INFO_NULL, &from_mpi);  // allocated
  SEND(from_mpi, 10, MPI_INT);
  SEND(from_mpi, 11, MPI_INT);  // buffer-size
  MPI_Free_mem(from_mpi);
}

CASE one_address_twice() {
  for (volatile int size = 24; size >= 20; size = size - 4) {
    void* block = malloc(size);
    SEND(block, 6, MPI_INT);  // heap buffer-size
    free(block);
  }
}

CASE larger_than_was_asked() {
  std::size_t size = 4;
  char* line = static_cast<char*>(malloc(size));
  char text[] = "grown in place\n";
  FILE* file = fmemopen(text, sizeof text, "r");
  const int length = getline(&line, &size, file);
  SEND(line, length, MPI_CHAR);
  fclose(file);
  free(line);
  void* block = malloc(1);
  SEND(block, malloc_usable_size(block), MPI_BYTE);
  free(block);
  void *first = malloc(4), *second = malloc(4);
  MPI_Datatype both = two_ints(first, first, second);
  SEND(first, 1, both);
  MPI_Type_free(&both);
  free(first);
  free(second);
}

// The blocks have a few bytes to spare, so these do no harm.
CASE receives_and_collectives() {
  static int out[6], in[6];
  int* three = new int[3];
  const int peer = 1 - rank;
  MPI_Request request;
  MPI_Irecv(three, 99, MPI_INT, peer, 1, WORLD, &request);  // heap buffer-size warning
  MPI_Send(out, 3, MPI_INT, peer, 1, WORLD);
  MPI_Wait(&request, IGNORE);
  MPI_Irecv(three, 4, MPI_INT, peer, 2, WORLD, &request);  // heap buffer-size
  MPI_Send(out, 4, MPI_INT, peer, 2, WORLD);
  MPI_Wait(&request, IGNORE);
  MPI_Gather(out, 2, MPI_INT, rank == 0 ? in : three, 2, MPI_INT, 0, WORLD);
  MPI_Gather(out, 2, MPI_INT, three, 2, MPI_INT, 0, WORLD);  // heap buffer-size
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, three, 1, MPI_INT, WORLD);
  const int counts[] = {3, 1}, places[] = {0, 3};
  MPI_Allgatherv(out, counts[rank], MPI_INT, three, counts, places, MPI_INT,  // heap buffer-size
                 WORLD);
  MPI_Allreduce(out, in, 3, MPI_FLOAT, MPI_MAX, WORLD);  // buffer-type
  delete[] three;
}

CASE threads_and_fork() {
  const auto churn = [] {
    for (int size = 0; size < 20000; size++) {
      char* volatile block = new char[size % 300];
      delete[] block;
    }
  };
  std::thread one(churn), other(churn);
  for (int size = 1; size < 300; size++) SEND(std::vector<char>(size).data(), size, MPI_CHAR);
  if (const pid_t child = fork(); child == 0) {
    churn();
    _exit(0);
  } else if (int status = 0; waitpid(child, &status, 0) != child || status != 0) {
    abort();
  }
  one.join();
  other.join();
}

int main() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(WORLD, &rank);
  allocators();
  one_address_twice();
  larger_than_was_asked();
  receives_and_collectives();
  threads_and_fork();
  return MPI_Finalize();
}
