! Strided sections in nonblocking calls, which are correct only with assumed-rank buffers.
program sections
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  integer, asynchronous :: grid(2, 4096)
  integer :: rank

  call MPI_Init()
  if (MPI_SUBARRAYS_SUPPORTED) then
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    grid = rank
    call MPI_Irecv(grid(1, :), 4096, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1)) ! SITE
    call MPI_Isend(grid(2, :), 4096, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2)) ! SITE
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    if (any(grid(1, :) /= 1 - rank) .or. any(grid(2, :) /= rank)) error stop 'wrong message'
  else
    print '(a)', 'unsupported'
  end if
  call MPI_Finalize()
end program sections
