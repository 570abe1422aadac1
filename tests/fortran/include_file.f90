! mpif.h with C, and the queries on integer handles. With an argument, it leaks a receive.
module destructor
  implicit none
  include 'mpif.h'
contains
  ! The compiler may make this call a jump.
  subroutine finish_barrier(communicator, key, value, state, ierror)
    integer :: communicator, key, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    integer :: last_request
    common /shared/ last_request
    call MPI_Wait(last_request, MPI_STATUS_IGNORE, ierror)
  end subroutine finish_barrier
end module destructor

program include_file
  use c_side
  use destructor
  use mpireq
  implicit none
  integer, asynchronous :: inbox, outbox, never
  integer :: last_request
  common /shared/ last_request
  integer :: rank, receive, send, persistent, stale, key, ierror
  integer(MPI_ADDRESS_KIND) :: zero = 0

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  outbox = 10 + rank
  call receive_in_c(inbox, 1 - rank, 0, receive)
  call MPI_Isend(outbox, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, send, ierror) ! SITE
  call MPI_Recv_init(never, 1, MPI_INTEGER, 1 - rank, 1, MPI_COMM_WORLD, persistent, ierror) ! SITE
  call MPI_Ibarrier(MPI_COMM_WORLD, last_request, ierror) ! SITE
  call show(receive)
  call show(send)
  call show(persistent)
  call show(last_request)
  stale = persistent
  call MPI_Request_free(persistent, ierror)
  call show(persistent)
  call show(stale)
  call show(123456789)
  call wait_in_c(send)
  call MPI_Wait(receive, MPI_STATUS_IGNORE, ierror)
  if (inbox /= 11 - rank) error stop 'wrong message'

  if (command_argument_count() > 0) then
    call MPI_Irecv(never, 1, MPI_INTEGER, MPI_PROC_NULL, 2, MPI_COMM_WORLD, receive, ierror) ! BLAME
  end if
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish_barrier, key, zero, ierror)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, zero, ierror)
  call MPI_Finalize(ierror)

contains

  subroutine show(request)
    integer, intent(in) :: request
    integer :: kind, flavor, outcome
    call mpireq_request_kind(request, kind, outcome)
    call mpireq_request_flavor(request, flavor)
    if (rank == 0) print '(4a,1x,i0)', mpireq_kind_name(kind), ' ', mpireq_flavor_name(flavor), ':', outcome
  end subroutine show

end program include_file
