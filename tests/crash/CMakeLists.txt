mpireq_mpi_test(crash.signals test_signals.py)
mpireq_slow_mpi_test(crash.languages test_languages.py)
