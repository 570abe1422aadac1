mpireq_python_test(matching.reports test_reports.py)
mpireq_slow_mpi_test(matching.jobs test_jobs.py)
mpireq_mpi_test(matching.random test_random.py)
