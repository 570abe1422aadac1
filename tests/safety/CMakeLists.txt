foreach(part job_runs_on checkers)
  mpireq_mpi_test(safety.${part} test_${part}.py)
endforeach()
mpireq_any_mpi_test(safety.folders test_folders.py)
