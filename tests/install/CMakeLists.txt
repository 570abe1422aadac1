if(MPIREQ_INSTALL AND MPIREQ_TESTED_MPIS)
  foreach(part tree packages consumers)
    mpireq_any_mpi_test(install.${part} test_${part}.py)
    # They all write install_manifest.txt in the build tree.
    set_property(TEST install.${part} PROPERTY RESOURCE_LOCK install_manifest)
    set_property(TEST install.${part} APPEND PROPERTY ENVIRONMENT "TEST_CMAKE=${CMAKE_COMMAND}")
  endforeach()
endif()
