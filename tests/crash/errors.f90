! A runtime error, or with an argument a deliberate stop.
program errors
  implicit none
  include 'mpif.h'
  integer :: error, steps
  character(3) :: text = 'ten'
  call MPI_Init(error)
  if (command_argument_count() > 0) error stop 2
  read (text, *) steps ! BLAME
  call MPI_Finalize(error)
end program
