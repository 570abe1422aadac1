# How a folder of tests registers itself with CTest.

find_package(GTest REQUIRED)

# The MPIs on which jobs can be run.
set(MPIREQ_TESTED_MPIS "")
foreach(mpi IN LISTS MPIREQ_MPIS)
  if(MPIREQ_MPI_${mpi}_LAUNCHER)
    list(APPEND MPIREQ_TESTED_MPIS ${mpi})
  endif()
endforeach()

# MPIs that get no back end of their own, as at a site that has mpireq from a package.
set(MPIREQ_TEST_MPIS
    ""
    CACHE STRING "Further MPIs to test, each as NAME=PREFIX with bin/mpicc, mpifort and mpirun")
foreach(entry IN LISTS MPIREQ_TEST_MPIS)
  string(REGEX MATCH "^([^=]+)=(.+)" entry "${entry}")
  list(APPEND MPIREQ_TESTED_MPIS ${CMAKE_MATCH_1})
  set(MPIREQ_MPI_${CMAKE_MATCH_1}_CC "${CMAKE_MATCH_2}/bin/mpicc")
  set(MPIREQ_MPI_${CMAKE_MATCH_1}_FC "${CMAKE_MATCH_2}/bin/mpifort")
  set(MPIREQ_MPI_${CMAKE_MATCH_1}_LAUNCHER "${CMAKE_MATCH_2}/bin/mpirun")
endforeach()

set(MPIREQ_TEST_TIMEOUT
    600
    CACHE STRING "Seconds that a script of tests may take")

# mpireq_python_test(NAME SCRIPT [MPI name] [ARGS ...])
# Runs a script that imports support.job. Exit status 77 means skipped.
function(mpireq_python_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" MPI ARGS)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}"
                                ${test_ARGS})
  set(environment "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests" "TEST_BUILD=${PROJECT_BINARY_DIR}")
  if(MPIREQ_SANITIZE)
    # Launchers and MPI leak, some tests crash on purpose or look at signal handlers, and some
    # preload another tool first.
    set(options detect_leaks=0:handle_segv=0:handle_sigfpe=0:verify_asan_link_order=0)
    list(APPEND environment "ASAN_OPTIONS=${options}" "TEST_SANITIZER_OPTIONS=${options}")
  endif()
  if(test_MPI)
    list(APPEND environment "TEST_MPI=${test_MPI}")
    foreach(program CC FC LAUNCHER)
      if(MPIREQ_MPI_${test_MPI}_${program})
        list(APPEND environment "TEST_${program}=${MPIREQ_MPI_${test_MPI}_${program}}")
      endif()
    endforeach()
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                          TIMEOUT ${MPIREQ_TEST_TIMEOUT} LABELS "${test_MPI}")
endfunction()

# mpireq_mpi_test(NAME SCRIPT [ARGS ...]): the same, once on each MPI, as NAME.MPI.
function(mpireq_mpi_test name script)
  foreach(mpi IN LISTS MPIREQ_TESTED_MPIS)
    mpireq_python_test(${name}.${mpi} ${script} MPI ${mpi} ${ARGN})
  endforeach()
endfunction()

# mpireq_slow_mpi_test(NAME SCRIPT ...): the same, but it runs on other MPIs than the system's only
# with MPIREQ_TEST_CLUSTER, as NAME.MPI.slow.
function(mpireq_slow_mpi_test name script)
  foreach(mpi IN LISTS MPIREQ_TESTED_MPIS)
    if(MPIREQ_MPI_${mpi}_LAUNCHER MATCHES "^/usr/" OR NOT MPIREQ_TESTED_MPIS MATCHES ";")
      mpireq_python_test(${name}.${mpi} ${script} MPI ${mpi} ${ARGN})
    elseif(MPIREQ_TEST_CLUSTER)
      mpireq_python_test(${name}.${mpi}.slow ${script} MPI ${mpi} ${ARGN})
    endif()
  endforeach()
endfunction()

# mpireq_any_mpi_test(NAME SCRIPT ...): for what does not depend on the MPI, on the first alone.
function(mpireq_any_mpi_test name script)
  if(MPIREQ_TESTED_MPIS)
    list(GET MPIREQ_TESTED_MPIS 0 mpi)
    mpireq_python_test(${name} ${script} MPI ${mpi} ${ARGN})
  endif()
endfunction()

# mpireq_unit_test(NAME SOURCES ... LIBRARIES ...): one GoogleTest program.
function(mpireq_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE mpireq_settings GTest::gtest_main ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS unit)
endfunction()
