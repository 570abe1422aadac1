# Unwinding does not depend on the MPI, so one is enough.
list(GET MPIREQ_MPIS 0 mpi)
if(MPIREQ_MPI_${mpi}_LAUNCHER)
  mpireq_python_test(stacks test_stacks.py MPI ${mpi})
endif()
