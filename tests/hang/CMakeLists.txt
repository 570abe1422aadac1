foreach(part stalls deaths errors files watch blame other_tool)
  mpireq_mpi_test(hang.${part} test_${part}.py)
endforeach()

foreach(part deadlocks slow stacks standing)
  mpireq_slow_mpi_test(hang.${part} test_${part}.py)
endforeach()

foreach(part states proofs places)
  mpireq_python_test(hang.${part} test_${part}.py)
endforeach()

list(GET MPIREQ_MPIS 0 mpi)
add_custom_target(renew-state-sample
  COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests"
          "TEST_BUILD=${PROJECT_BINARY_DIR}" "TEST_MPI=${mpi}" "TEST_CC=${MPIREQ_MPI_${mpi}_CC}"
          "TEST_LAUNCHER=${MPIREQ_MPI_${mpi}_LAUNCHER}"
          "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/renew_sample.py"
  DEPENDS mpireq mpireq-view VERBATIM)
