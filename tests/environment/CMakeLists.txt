mpireq_mpi_test(preload test_preload.py)
mpireq_mpi_test(sanitized_program test_sanitized_program.py)

# These do not depend on the MPI, so one is enough.
list(GET MPIREQ_MPIS 0 mpi)
if(MPIREQ_MPI_${mpi}_LAUNCHER)
  mpireq_python_test(shared_folder test_shared_folder.py MPI ${mpi})
endif()
