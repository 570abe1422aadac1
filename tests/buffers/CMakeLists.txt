mpireq_mpi_test(buffers test_buffers.py)
