mpireq_any_mpi_test(stacks test_stacks.py)
