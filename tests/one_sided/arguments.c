/* Accesses past a window, and bad arguments, that MPI refuses or survives. */
#include "common.h"

static void expose(void* base, MPI_Aint size, int unit) {
  MPI_Win_create(base, size, unit, INFO, WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_fence(0, win);
}

static void finish(void) {
  MPI_Win_fence(0, win);
  free_window();
}

static void ranges(void) {
  MPI_Datatype strided, earlier;
  const MPI_Aint back = -8;
  MPI_Type_vector(2, 1, CELLS, MPI_INT, &strided);
  MPI_Type_create_hindexed_block(1, 1, &back, MPI_INT, &earlier);
  MPI_Type_commit(&strided);
  MPI_Type_commit(&earlier);
  expose(memory + 16, CELLS * sizeof(int), sizeof(int));
  for (int at = 0; at <= CELLS + size - 2; ++at) {
    // rma-range: 4 bytes past the end .* which has 40 bytes .target_disp = 10, disp_unit = 4.*keep
    MPI_Put(data, 1, MPI_INT, peer, at, 1, MPI_INT, win);
  }
  MPI_Win_fence(0, win);
  for (int count = 1; count <= size; ++count) { /* only the count differs */
    // rma-range: MPI_Get reaches 4 bytes past the end .*target_disp = 9
    MPI_Get(result + 4 * count, count, MPI_INT, peer, CELLS - 1, count, MPI_INT, win);
  }
  // rma-range: MPI_Get reaches 4 bytes past the end
  MPI_Get(result, 2, MPI_INT, peer, 0, 1, strided, win);
  // rma-range: MPI_Get reaches 4 bytes before the start
  MPI_Get(result + 2, 1, MPI_INT, peer, 1, 1, earlier, win);
  // rma-range: target_disp looks like a count of bytes
  MPI_Get(result + 3, 1, MPI_INT, peer, 8 * sizeof(int), 1, MPI_INT, win);
  finish();

  expose(memory, CELLS, sizeof(int));
  // rma-range: 30 bytes past the end .* count of elements: give it in bytes, as 10 \* 4
  MPI_Put(data, CELLS, MPI_INT, peer, 0, CELLS, MPI_INT, win);
  finish();

  /* It would fit with the origin's own unit, or its own size. */
  expose(memory, rank == 0 ? 400 : 40, rank == 0 ? 1 : 8);
  // rma-range: of rank 1, which has 40 bytes .target_disp = 5, disp_unit = 8
  if (rank == 0) MPI_Fetch_and_op(data, result, MPI_INT, 1, 5, MPI_SUM, win);
  finish();

  int* cells;
  MPI_Win_allocate_shared(64, 4, INFO, WORLD, &cells, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_fence(0, win);
  // rma-range: 4 bytes past the end of the window of rank 0, which has 64 bytes
  if (rank == 1) MPI_Get(result, 1, MPI_INT, 0, 16, 1, MPI_INT, win);
  finish();

  MPI_Aint address;
  MPI_Get_address(memory, &address);
  MPI_Bcast(&address, 1, MPI_AINT, 1, WORLD);
  MPI_Win_create_dynamic(INFO, WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, memory + 1, 8);
  MPI_Win_fence(0, win);
  // rma-range: of rank 1, which never attached it
  if (rank == 0) MPI_Get(result, 1, MPI_INT, 1, address, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  MPI_Win_detach(win, memory + 1);
  finish();
}

static void arguments(void) {
  MPI_Datatype one;
  MPI_Type_contiguous(1, MPI_INT, &one);
  MPI_Type_commit(&one);
  new_window();
  // bad-argument: MPI_MODE_NOCHECK in assert
  MPI_Win_fence(MPI_MODE_NOCHECK, win);
  // bad-argument: MPI_MODE_NOPUT in assert
  if (MPI_Win_lock_all(MPI_MODE_NOPUT, win)) MPI_Win_lock_all(0, win);
  // bad-argument: origin_count = 2, which makes 8 bytes, but target_count = 1, .* room for 4
  MPI_Put(data, 2, MPI_INT, peer, 0, 1, MPI_INT, win);
  // bad-argument: target_count = 2, which makes 8 bytes, but origin_count = 1
  MPI_Get(result, 1, MPI_INT, peer, 0, 2, MPI_INT, win);
  // bad-argument: origin_datatype = MPI_INT, but target_datatype = MPI_FLOAT
  MPI_Put(data, 1, MPI_INT, peer, 2, 1, MPI_FLOAT, win);
  // bad-argument warning: origin_datatype = MPI_INT, but target_datatype = MPI_BYTE
  MPI_Put(data, 1, MPI_INT, peer, 3, 4, MPI_BYTE, win);
  // bad-argument: datatype = MPI_FLOAT, which this routine does not take
  MPI_Compare_and_swap(data, data + 1, result + 4, MPI_FLOAT, peer, 4, win);
  // bad-argument: a derived datatype, which this routine does not take
  MPI_Fetch_and_op(data, result + 5, one, MPI_PROC_NULL, 5, MPI_SUM, win);
  MPI_Win_unlock_all(win);
  free_window();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  // bad-argument: a null pointer for base, with size = 40
  if (!MPI_Win_create(NULL, 40, 4, INFO, WORLD, &win)) free_window();
  // bad-argument: disp_unit = 0
  if (!MPI_Win_create(memory, 40, 0, INFO, WORLD, &win)) free_window();
}

static void files(void) {
  MPI_File file;
  MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, INFO, &file);
  MPI_File_write_at(file, 4 * rank, data, 1, MPI_INT, MPI_STATUS_IGNORE);
  // bad-argument: MPI_File_read was given a file that was opened with MPI_MODE_WRONLY
  MPI_File_read(file, result, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_File_open(WORLD, "file", MPI_MODE_RDONLY, INFO, &file);
  MPI_File_read(file, result, 1, MPI_INT, MPI_STATUS_IGNORE);
  // bad-argument: MPI_File_write was given a file that was opened with MPI_MODE_RDONLY
  MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

int main(void) {
  start_world("");
  ranges();
  arguments();
  files();
  return MPI_Finalize();
}
