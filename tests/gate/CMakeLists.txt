mpireq_mpi_test(gate.no_finalize test_no_finalize.py)
mpireq_any_mpi_test(gate.run test_run.py)
mpireq_python_test(gate.viewer test_viewer.py)
