mpireq_slow_mpi_test(slowness.causes test_causes.py)
mpireq_slow_mpi_test(slowness.regions test_regions.py)
mpireq_any_mpi_test(slowness.exports test_exports.py)
