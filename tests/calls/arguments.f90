! marked.py explains the comments.
subroutine with_the_include_file
  implicit none
  include 'mpif.h'
  integer :: error, values(2)
  ! WARNING: count = -1
  call MPI_Bcast(values, -1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (error /= MPI_SUCCESS) error stop
end subroutine

subroutine with_the_module
  use mpi
  implicit none
  integer :: error, pair
  real :: values(2), sums(2)
  call MPI_Type_contiguous(2, MPI_REAL, pair, error)
  ! WARNING: a datatype that is not committed
  call MPI_Send(values, 1, pair, 0, 0, MPI_COMM_WORLD, error)
  ! BAD: op = MPI_BOR, which is not defined for MPI_REAL
  call MPI_Allreduce(values, sums, 2, MPI_REAL, MPI_BOR, MPI_COMM_WORLD, error)
  call MPI_Type_free(pair, error)
end subroutine

program arguments
  use mpi_f08
  implicit none
  integer :: error, values(8)
  call MPI_Init()
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
  call with_the_include_file
  call with_the_module
  ! WARNING: dest = 4
  call MPI_Send(values, 1, MPI_INTEGER, 4, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(values(1:8:2), 4, MPI_INTEGER, 0, MPI_COMM_WORLD)
  call MPI_Finalize()
end program
