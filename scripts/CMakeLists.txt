configure_file(mpireq-run "${MPIREQ_BIN_DIR}/mpireq-run" COPYONLY)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" run/*.pm)
foreach(module IN LISTS modules)
  configure_file("${module}" "${MPIREQ_LIB_DIR}/mpireq/${module}" COPYONLY)
endforeach()

# What the table of options feeds. A change to these files makes the build configure again.
file(GLOB inputs CONFIGURE_DEPENDS options/*.py "${PROJECT_SOURCE_DIR}/docs/man/*.in")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
execute_process(COMMAND "${Python3_EXECUTABLE}" -B options/generate_options.py "${PROJECT_BINARY_DIR}"
                WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
target_include_directories(mpireq_settings INTERFACE "${PROJECT_BINARY_DIR}/generated")

# For a prefix with a space in it: see preload() in run/Environment.pm.
file(MAKE_DIRECTORY "${MPIREQ_LIB_DIR}/mpireq/preload")
file(CREATE_LINK ../../libmpireq.so "${MPIREQ_LIB_DIR}/mpireq/preload/libmpireq.so" SYMBOLIC)

# The flags with which tidy.py reads the programs that tests compile: the newest MPICH's, if any.
set(mpis ${MPIREQ_MPIS})
list(FILTER mpis INCLUDE REGEX "^mpich")
list(SORT mpis COMPARE NATURAL ORDER DESCENDING)
list(APPEND mpis ${MPIREQ_MPIS})
list(GET mpis 0 mpi)
list(TRANSFORM MPIREQ_MPI_${mpi}_CFLAGS REPLACE "^-I" "-isystem" OUTPUT_VARIABLE flags)
list(APPEND flags -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX=) # as Boost.MPI defines it
list(JOIN flags "\n" flags)
file(WRITE "${PROJECT_BINARY_DIR}/test_program_flags.txt" "${flags}\n")
