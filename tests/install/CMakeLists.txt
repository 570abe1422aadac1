# Packaging does not depend on the MPI, so the first one that can run jobs will do.
foreach(mpi IN LISTS MPIREQ_MPIS)
  if(MPIREQ_INSTALL AND MPIREQ_MPI_${mpi}_LAUNCHER)
    foreach(part tree packages consumers)
      mpireq_python_test(install.${part} test_${part}.py MPI ${mpi})
      # They all write install_manifest.txt in the build tree.
      set_property(TEST install.${part} PROPERTY RESOURCE_LOCK install_manifest)
      set_property(TEST install.${part} APPEND PROPERTY ENVIRONMENT "TEST_CMAKE=${CMAKE_COMMAND}")
    endforeach()
    break()
  endif()
endforeach()
