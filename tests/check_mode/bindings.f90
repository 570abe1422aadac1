! Correct. The bindings write into a generalized request, and into a collective with arrays.
module callbacks
  use mpi
  implicit none
  integer :: releases = 0
contains
  subroutine query(state, status, error)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), error
    status(MPI_TAG) = int(state)
    error = MPI_SUCCESS
  end subroutine
  subroutine release(state, error)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: error
    releases = releases + 1
    error = MPI_SUCCESS
  end subroutine
  subroutine cancel(state, complete, error)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: error
    error = MPI_SUCCESS
  end subroutine
end module

program bindings
  use callbacks
  implicit none
  integer(MPI_ADDRESS_KIND) :: state = 7
  integer :: request, status(MPI_STATUS_SIZE), error, rank
  integer :: counts(2) = 1, places(2) = [0, 1]
  integer, asynchronous :: mine(2), theirs(2)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Grequest_start(query, release, cancel, state, request, error)
  call MPI_Grequest_complete(request, error)
  call MPI_Wait(request, status, error)
  if (error /= MPI_SUCCESS .or. releases /= 1 .or. status(MPI_TAG) /= 7) error stop 'generalized'

  mine = rank
  call MPI_Ialltoallv(mine, counts, places, MPI_INTEGER, theirs, counts, places, &
                      MPI_INTEGER, MPI_COMM_WORLD, request, error)
  call MPI_Wait(request, status, error)
  if (any(theirs /= [0, 1])) error stop 'collective'
  call MPI_Finalize(error)
end program
