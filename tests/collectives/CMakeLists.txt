mpireq_mpi_test(collectives.jobs test_jobs.py)
mpireq_any_mpi_test(collectives.random test_random.py)
