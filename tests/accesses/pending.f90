! Uses of pending buffers. On two ranks.
program pending
  use mpi_f08
  implicit none
  double precision, allocatable, asynchronous :: halo(:), edge(:)
  double precision :: copy(100)
  type(MPI_Request) :: requests(2)
  integer :: rank

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  allocate(halo(100), edge(100))
  edge = rank
  call MPI_Irecv(halo, 100, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1))
  call MPI_Isend(edge, 100, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2))
  copy(1:90 + rank) = halo(1:90 + rank) ! buffer-access
  edge(37) = sum(copy(1:90)) + edge(38) + 5 ! buffer-access
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  edge = halo
  call MPI_Finalize()
end program
