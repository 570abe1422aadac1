mpireq_mpi_test(profile test_profile.py)
