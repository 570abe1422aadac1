mpireq_mpi_test(replay.jobs test_jobs.py)
mpireq_any_mpi_test(replay.random test_random.py)
mpireq_any_mpi_test(replay.logs test_logs.py)
mpireq_python_test(replay.sample test_sample.py)
