mpireq_slow_mpi_test(safety.job_runs_on test_job_runs_on.py)
mpireq_mpi_test(safety.checkers test_checkers.py)
mpireq_slow_mpi_test(safety.sizes test_sizes.py)
mpireq_any_mpi_test(safety.folders test_folders.py)
