mpireq_mpi_test(one_sided test_one_sided.py)
