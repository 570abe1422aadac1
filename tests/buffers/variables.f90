module grid
  implicit none
  real(8) :: field(4, 3)
  type particle
    integer :: id
    real :: mass
  end type
  type(particle) :: particles(5)
end module

subroutine take()
  use mpi
  implicit none
  character, save :: sink(1000)
  integer :: e
  call MPI_Recv(sink, 1000, MPI_PACKED, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, e)
end subroutine

subroutine pass_on(values, n)
  use mpi
  implicit none
  integer :: values(1), n, e
  call MPI_Bsend(values, n, MPI_INTEGER, 0, 0, MPI_COMM_SELF, e)
end subroutine

subroutine locals(n)
  use mpi
  implicit none
  integer :: n, few(4), front(4), back(4), e
  integer, parameter :: self = MPI_COMM_SELF
  real(8) :: one, automatic(n)
  logical :: flag
  complex :: z
  equivalence (front(3), back(1))
  call MPI_Bsend(few, 5, MPI_INTEGER, 0, 0, self, e)  ! buffer-size
  call MPI_Bsend(one, 1, MPI_REAL, 0, 0, self, e)  ! buffer-type
  call pass_on(few, 4)
  call MPI_Bsend(few(1:4:2), 2, MPI_INTEGER, 0, 0, self, e)
  call MPI_Bsend(n + 1, 1, MPI_INT, 0, 0, self, e)
  call MPI_Bsend(automatic, n, MPI_DOUBLE_PRECISION, 0, 0, self, e)
  call MPI_Bsend(front, 6, MPI_INTEGER, 0, 0, self, e)
  call MPI_Bsend(back, 4, MPI_INTEGER, 0, 0, self, e)
  call MPI_Bsend(flag, 1, MPI_LOGICAL, 0, 0, self, e)
  call MPI_Bsend(z, 1, MPI_COMPLEX, 0, 0, self, e)
end subroutine

program variables
  use mpi
  use grid
  implicit none
  integer, parameter :: self = MPI_COMM_SELF
  integer :: steps, sizes(3), i, e
  real :: dt
  real, allocatable :: cells(:)
  character, save :: room(20000)
  common /settings/ steps, sizes, dt
  call MPI_Init(e)
  call MPI_Buffer_attach(room, 20000, e)
  call MPI_Bsend(field, 12, MPI_DOUBLE_PRECISION, 0, 0, self, e)
  call MPI_Bsend(field(1, 3), 5, MPI_REAL8, 0, 0, self, e)  ! buffer-size
  call MPI_Bsend(field, 12, MPI_REAL, 0, 0, self, e)  ! buffer-type
  call MPI_Bsend(particles(2)%mass, 1, MPI_INTEGER, 0, 0, self, e)  ! buffer-type
  call MPI_Bsend(steps, 5, MPI_INTEGER, 0, 0, self, e)
  call MPI_Bsend(steps, 6, MPI_INTEGER, 0, 0, self, e)  ! buffer-size
  call MPI_Bsend(dt, 1, MPI_INTEGER, 0, 0, self, e)  ! -O0 buffer-type
  allocate(cells(10))
  call MPI_Bsend(cells, 10, MPI_REAL, 0, 0, self, e)
  call MPI_Bsend(cells, 11, MPI_REAL, 0, 0, self, e)  ! heap buffer-size
  call locals(7)
  do i = 1, 19
    call take()
  end do
  call MPI_Finalize(e)
end program
