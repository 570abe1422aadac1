mpireq_mpi_test(calls.arguments test_arguments.py)
mpireq_mpi_test(calls.lifetimes test_lifetimes.py)
