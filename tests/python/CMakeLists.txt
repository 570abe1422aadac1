mpireq_mpi_test(python test_python.py)
