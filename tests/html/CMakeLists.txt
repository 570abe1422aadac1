mpireq_python_test(html.page test_page.py)
mpireq_python_test(html.file test_file.py)

# The page is the same whatever the MPI, so real jobs run on the first one alone.
foreach(mpi IN LISTS MPIREQ_MPIS)
  if(MPIREQ_MPI_${mpi}_LAUNCHER)
    mpireq_python_test(html.jobs.${mpi} test_jobs.py MPI ${mpi})
    break()
  endif()
endforeach()
