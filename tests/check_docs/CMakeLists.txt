# The page shows what MPICH does, so the first such MPI runs its examples.
set(mpis ${MPIREQ_TESTED_MPIS})
list(FILTER mpis INCLUDE REGEX "^mpich")
if(mpis)
  list(GET mpis 0 mpi)
  mpireq_python_test(check_docs test_examples.py MPI ${mpi})
endif()
