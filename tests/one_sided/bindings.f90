program bindings
  use mpi_f08
  implicit none
  integer, asynchronous :: cells(100), values(10)
  type(MPI_Win) :: win
  call MPI_Init()
  values = 0
  call MPI_Win_create(cells, 10_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
  call MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN)
  call MPI_Win_fence(0, win)
  ! rma-range: 30 bytes past the end .* count of elements
  call MPI_Get(values, 10, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 10, MPI_INTEGER, win)
  call MPI_Win_fence(MPI_MODE_NOSUCCEED, win)
  ! rma-epoch: after a fence with MPI_MODE_NOSUCCEED
  call MPI_Get(values, 1, MPI_INTEGER, 0, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, win)
  call MPI_Win_fence(0, win)
  call MPI_Win_free(win)
  call MPI_Finalize()
end program
