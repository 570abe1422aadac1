find_program(MPIREQ_GFORTRAN gfortran DOC "The compiler for the Fortran tests")
if(NOT MPIREQ_GFORTRAN)
  mpireq_leave_out("the Fortran tests, as gfortran was not found")
  return()
endif()

foreach(mpi IN LISTS MPIREQ_TESTED_MPIS)
  if(MPIREQ_MPI_${mpi}_FC)
    mpireq_python_test(fortran.${mpi} test_fortran.py MPI ${mpi})
  elseif(NOT mpi MATCHES "^mpiabi") # which has no binding
    mpireq_leave_out("the Fortran tests on ${mpi}, as it has no mpifort")
  endif()
endforeach()
