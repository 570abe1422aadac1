mpireq_mpi_test(preload test_preload.py)
