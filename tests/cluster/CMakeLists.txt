# Minutes long, and they need root and Slurm: scripts/test-sites runs them.
option(MPIREQ_TEST_CLUSTER "Add the tests on a two-node Slurm cluster" OFF)
foreach(mpi IN LISTS MPIREQ_TESTED_MPIS)
  if(MPIREQ_TEST_CLUSTER AND (MPIREQ_MPI_${mpi}_LAUNCHER MATCHES "^/usr/" OR mpi MATCHES intel))
    mpireq_python_test(cluster.${mpi} test_slurm.py MPI ${mpi})
    set_tests_properties(cluster.${mpi} PROPERTIES TIMEOUT 1500 RESOURCE_LOCK cluster)
  endif()
endforeach()
