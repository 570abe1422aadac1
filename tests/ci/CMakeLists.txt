foreach(part suites baselines formats compare)
  mpireq_python_test(ci.${part} test_${part}.py)
endforeach()

if(MPIREQ_INSTALL AND MPIREQ_TESTED_MPIS)
  mpireq_any_mpi_test(ci.project test_project.py)
  set_property(TEST ci.project PROPERTY RESOURCE_LOCK install_manifest)
  set_property(TEST ci.project APPEND PROPERTY ENVIRONMENT "TEST_CMAKE=${CMAKE_COMMAND}")
endif()
