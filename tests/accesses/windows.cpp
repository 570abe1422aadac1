// Loads and stores of window memory, by threads too. On two ranks.
#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "tests/support/scenario.h"

namespace {

constexpr int cell_count = 4096;
int* cells;
MPI_Win window;
int one = 1;
std::atomic<int> seen;

void put(int cell) { MPI_Put(&one, 1, MPI_INT, 1, cell, 1, MPI_INT, window); }

void in_a_fence() {
  MPI_Win_fence(0, window);
  if (rank == 0) put(3000), put(3500), put(11);
  if (rank == 1) {
#pragma omp parallel for num_threads(2)
    for (int cell = 0; cell < 3200; cell += 2) seen += cells[cell];  // rma-race
    std::fill_n(cells + 3400, 200 + seen, 0);                        // rma-race
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
#pragma omp parallel for num_threads(2)
  for (int cell = 0; cell < cell_count; ++cell) cells[cell] = 0;
  MPI_Barrier(WORLD);
}

void under_locks() {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
  if (rank == 0) put(0);
  if (rank == 1) cells[0] += 1;
  MPI_Win_unlock(1, window);
  MPI_Barrier(WORLD);

  MPI_Win_lock_all(0, window);
  if (rank == 0) put(1), MPI_Win_flush(1, window), put(2), MPI_Win_flush(1, window);
  for (int found = 0; rank == 1 && *static_cast<volatile int*>(&cells[2]) == 0;) {
    MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Win_sync(window);
  }
  MPI_Win_sync(window);
  if (rank == 1) cells[1] += 1;
  MPI_Win_unlock_all(window);
}

void by_another_thread() {
  const auto halo = std::make_shared<std::vector<int>>(1000);
  MPI_Request request;
  MPI_Irecv(halo->data() + 777, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
#pragma omp parallel for num_threads(2) schedule(static)
  for (int index = 0; index < 1000; ++index) seen += (*halo)[index];  // buffer-access
  MPI_Send(&one, 1, MPI_INT, 1 - rank, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace

int main() {
  start_world("threads");
  MPI_Win_allocate(cell_count * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &window);
  std::fill_n(cells, cell_count, 0);
  in_a_fence();
  under_locks();
  by_another_thread();
  MPI_Win_free(&window);
  return MPI_Finalize();
}
