mpireq_mpi_test(python test_python.py)
mpireq_mpi_test(python.outside_mpi4py test_outside_mpi4py.py)
