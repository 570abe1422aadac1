// Two ranks commit every fault that --check finds within a rank, and survive. A comment names the
// check that stands at a line, or the role in which a finding's other stacks lead there.
// clang-format off
#include <mpi.h>
#include <sys/mman.h>

#include <cstdlib>
#include <initializer_list>

#define WORLD MPI_COMM_WORLD
#define APART [[gnu::noinline]]

namespace {

int rank, peer;
int data[64], other[64];
MPI_Request r[4];

void wait(MPI_Request& request) { MPI_Wait(&request, MPI_STATUS_IGNORE); }
void take(int count) { MPI_Recv(other, count, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE); }

void withdraw(MPI_Request& receive) {
  MPI_Cancel(&receive);
  wait(receive);
}

APART void stale_copies() {
  MPI_Iallreduce(data, other, 1, MPI_INT, MPI_SUM, WORLD, &r[0]);  // created
  r[1] = r[0];
  MPI_Wait(&r[0], MPI_STATUS_IGNORE);  // completed
  MPI_Iallreduce(data, other, 1, MPI_INT, MPI_SUM, WORLD, &r[0]);
  int index = -1;
  MPI_Waitany(1, &r[1], &index, MPI_STATUS_IGNORE);  // stale-handle
  if (index != 0 || r[1] != MPI_REQUEST_NULL) std::abort();
  wait(r[0]);

  MPI_Recv_init(data, 1, MPI_INT, peer, 0, WORLD, &r[0]);  // created
  r[1] = r[0];
  MPI_Request_free(&r[0]);  // freed
  MPI_Request_free(&r[1]);  // stale-handle

  MPI_Isend(data, 1, MPI_INT, peer, 0, WORLD, &r[0]);  // created
  take(1);
  r[1] = r[0];
  MPI_Waitall(2, r, MPI_STATUSES_IGNORE);  // stale-handle
  if (r[1] != MPI_REQUEST_NULL) std::abort();
}

// Without --check, the copy hides which of the two was lost.
APART void exact_leak() {
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[0]);  // leak
  MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[1]);
  r[2] = r[1];
  wait(r[2]);
}

APART void point_to_point() {
  MPI_Send_init(data, 4, MPI_INT, peer, 0, WORLD, &r[0]);  // buffer-modified
  for (int round = 0; round < 2; ++round) {
    MPI_Start(&r[0]);
    take(4);
    data[3] += round;
    wait(r[0]);
  }
  MPI_Request_free(&r[0]);

  MPI_Irecv(data, 4, MPI_INT, peer, 9, WORLD, &r[0]);                // other
  MPI_Irecv(&data[3], 4, MPI_INT, peer, 9, WORLD, &r[1]);            // buffer-overlap
  withdraw(r[1]);
  MPI_Sendrecv(&data[3], 1, MPI_INT, peer, 0, other, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);  // buffer-overlap
  withdraw(r[0]);

  MPI_Aint address = 0;
  MPI_Datatype absolute;
  MPI_Get_address(&data[2], &address);
  MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
  MPI_Type_commit(&absolute);
  MPI_Isend(MPI_BOTTOM, 1, absolute, peer, 0, WORLD, &r[0]);  // other
  MPI_Type_free(&absolute);
  take(1);
  MPI_Irecv(data, 3, MPI_INT, peer, 9, WORLD, &r[1]);  // buffer-overlap
  withdraw(r[1]);
  wait(r[0]);
}

APART void collectives() {
  MPI_Iallreduce(data, other, 2, MPI_INT, MPI_SUM, WORLD, &r[0]);  // buffer-modified
  data[1] += 1;
  wait(r[0]);

  MPI_Iallgather(data, 2, MPI_INT, other, 2, MPI_INT, WORLD, &r[0]);  // other
  MPI_Irecv(&other[3], 1, MPI_INT, peer, 9, WORLD, &r[1]);            // buffer-overlap
  wait(r[0]);
  withdraw(r[1]);

  MPI_Irecv(data, 1, MPI_INT, peer, 9, WORLD, &r[1]);  // other
  MPI_Bcast(data, 1, MPI_INT, 0, WORLD);               // buffer-overlap
  withdraw(r[1]);

  static const int counts[] = {1, 1};
  int* places = static_cast<int*>(std::calloc(2, sizeof(int)));
  places[1] = 1;
  MPI_Iallgatherv(data, 1, MPI_INT, other, counts, places, MPI_INT, WORLD, &r[0]);  // created
  std::free(places);  // buffer-freed
  wait(r[0]);
}

APART void windows_and_files() {
  MPI_Win window;
  int* exposed = nullptr;
  MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &exposed, &window);
  MPI_Win_lock_all(0, window);
  MPI_Rput(data, 2, MPI_INT, peer, 0, 2, MPI_INT, window, &r[0]);  // buffer-modified
  data[0] += 1;
  MPI_Win_flush(peer, window);
  wait(r[0]);
  MPI_Rget(other, 2, MPI_INT, peer, 4, 2, MPI_INT, window, &r[0]);      // other
  MPI_Rget(&other[1], 2, MPI_INT, peer, 4, 2, MPI_INT, window, &r[1]);  // buffer-overlap
  MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);

  MPI_File file;
  MPI_File_open(WORLD, "scratch", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_iwrite_at(file, 16 * rank, data, 4, MPI_INT, &r[0]);  // buffer-modified
  data[0] += 1;
  wait(r[0]);
  MPI_File_iread_at(file, 16 * rank, other, 4, MPI_INT, &r[0]);              // other
  MPI_File_write_at(file, 64 + 4 * rank, other, 1, MPI_INT, MPI_STATUS_IGNORE);  // buffer-overlap
  wait(r[0]);
  MPI_File_close(&file);
}

APART void post(void* buffer) {
  MPI_Irecv(buffer, 1, MPI_INT, peer, 9, WORLD, &r[0]);  // created
}

APART void released() {
  int* array = new int[8];
  post(&array[7]);
  delete[] array;  // buffer-freed
  withdraw(r[0]);

  void* block = std::malloc(32);
  post(block);
  void* volatile grown = std::realloc(block, 40);  // buffer-freed
  withdraw(r[0]);
  std::free(grown);

  void* pages = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Isend(pages, 1, MPI_INT, peer, 0, WORLD, &r[0]);  // created
  take(1);
  MPI_Barrier(WORLD);
  munmap(pages, 4096);  // buffer-freed
  wait(r[0]);
}

APART void post_local() {
  int local[4];
  MPI_Irecv(local, 4, MPI_INT, peer, 9, WORLD, &r[0]);  // buffer-freed
}

APART void post_local_too() {
  int local[4];
  MPI_Irecv(local, 3, MPI_INT, peer, 9, WORLD, &r[0]);  // buffer-freed
}

// Its frame covers the place where the buffer was.
APART void withdraw_from_deep() {
  volatile char room[4096];
  room[0] = 0;
  withdraw(r[0]);
  room[1] = room[0];
}

APART void init_local() {
  int local[4] = {};
  MPI_Send_init(local, 4, MPI_INT, peer, 0, WORLD, &r[0]);  // buffer-freed
}

APART void returned() {
  post_local();
  withdraw(r[0]);
  post_local_too();
  withdraw_from_deep();
  init_local();
  MPI_Start(&r[0]);
  take(4);
  wait(r[0]);
  MPI_Request_free(&r[0]);

  void* block = std::calloc(1, 4);
  MPI_Send_init(block, 1, MPI_INT, peer, 0, WORLD, &r[0]);  // created
  std::free(block);                                         // freed
  MPI_Start(&r[0]);                                         // buffer-freed
  take(1);
  wait(r[0]);
  MPI_Request_free(&r[0]);
}

APART void newer() {
#if MPI_VERSION >= 4
  MPI_Precv_init(other, 2, 2, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &r[0]);  // other MPI-4
  MPI_Psend_init(data, 2, 2, MPI_INT, peer, 0, WORLD, MPI_INFO_NULL, &r[1]);  // buffer-modified MPI-4
  MPI_Startall(2, r);
  MPI_Irecv(&other[3], 1, MPI_INT, peer, 9, WORLD, &r[2]);  // buffer-overlap MPI-4
  withdraw(r[2]);
  MPI_Pready(0, r[1]);
  data[1] += 1;
  MPI_Pready(1, r[1]);
  MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  MPI_Request_free(&r[0]);
  MPI_Request_free(&r[1]);

  MPI_Allreduce_init(data, other, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &r[0]);  // buffer-modified MPI-4
  MPI_Start(&r[0]);
  data[0] += 1;
  wait(r[0]);
  MPI_Request_free(&r[0]);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  peer = 1 - rank;
  for (auto part : {stale_copies, exact_leak, point_to_point, collectives, windows_and_files,
                    released, returned, newer}) {
    part();
  }
  return MPI_Finalize();
}
