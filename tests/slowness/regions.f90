program regions
  use mpireq
  implicit none
  include 'mpif.h'
  integer :: error
  call MPI_Init(error)
  call mpireq_region_begin('solve   ')
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call mpireq_region_end()
  call MPI_Pcontrol(6)
  call MPI_Pcontrol(1)
  call MPI_Pcontrol(-6)
  call MPI_Finalize(error)
end program regions
