! Leaks a send from a module procedure, called by an external one.
module halo
  use mpi
  implicit none
  integer :: edge = 0
contains
  subroutine post()
    integer :: request, error
    call MPI_Isend(edge, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, request, error) ! BLAME
  end subroutine
end module

subroutine exchange()
  use halo
  call post() ! BLAME
end subroutine

program solver
  use mpi
  implicit none
  integer :: error
  call MPI_Init(error)
  call exchange() ! BLAME
  call MPI_Finalize(error)
end program
