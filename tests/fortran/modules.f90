! Each of mpi_f08, mpi, mpif.h and C completes a request that another made.
module older
  implicit none
contains
  subroutine send_by_module(value, peer, tag, request)
    use mpi
    integer, asynchronous :: value
    integer :: peer, tag, request, ierror
    call MPI_Issend(value, 1, MPI_INTEGER, peer, tag, MPI_COMM_WORLD, request, ierror) ! SITE
    if (ierror /= MPI_SUCCESS) error stop 'MPI_Issend failed'
  end subroutine send_by_module

  subroutine wait_by_module(request)
    use mpi
    integer :: request, ierror
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  end subroutine wait_by_module

  subroutine wait_by_include_file(request)
    include 'mpif.h'
    integer :: request, ierror
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  end subroutine wait_by_include_file
end module older

program modules
  use c_side
  use mpi_f08
  use mpireq
  use older
  implicit none
  type(MPI_Request) :: requests(4), persistent(2)
  integer, asynchronous :: inbox(2), outbox
  integer :: rank, peer, level, round, kind, flavor, ierror

  call MPI_Init_thread(MPI_THREAD_FUNNELED, level)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  peer = 1 - rank
  outbox = 10 + rank
  call MPI_Irecv(inbox(1), 1, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, requests(1)) ! SITE
  call receive_in_c(inbox(2), peer, 2, requests(2)%MPI_VAL)
  call send_by_module(outbox, peer, 1, requests(3)%MPI_VAL)
  call MPI_Isend(outbox, 1, MPI_INTEGER, peer, 2, MPI_COMM_WORLD, requests(4)) ! SITE
  call mpireq_request_kind(requests(2), kind, ierror)
  if (kind /= MPIREQ_KIND_IRECV .or. ierror /= MPIREQ_SUCCESS) error stop 'wrong kind'
  call wait_by_include_file(requests(1)%MPI_VAL)
  call wait_by_module(requests(2)%MPI_VAL)
  call MPI_Wait(requests(3), MPI_STATUS_IGNORE)
  call wait_in_c(requests(4)%MPI_VAL)
  if (any(inbox /= 10 + peer)) error stop 'wrong message'

  call MPI_Recv_init(inbox, 1, MPI_INTEGER, peer, 3, MPI_COMM_WORLD, persistent(1)) ! SITE
  call MPI_Send_init(outbox, 1, MPI_INTEGER, peer, 3, MPI_COMM_WORLD, persistent(2)) ! SITE
  do round = 1, 3
    call MPI_Startall(2, persistent)
    call MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE)
  end do
  call mpireq_request_flavor(persistent(1), flavor)
  if (flavor /= MPIREQ_FLAVOR_PERSISTENT) error stop 'wrong flavor'
  call MPI_Request_free(persistent(1))
  call MPI_Request_free(persistent(2))
  call mpireq_request_kind(persistent(1), kind)
  if (kind /= MPIREQ_KIND_NULL) error stop 'not null'
  call MPI_Finalize()
end program modules
