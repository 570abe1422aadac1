# A user's project. Its tests are plain ones, unless -DWITH_MPIREQ is given.
cmake_minimum_required(VERSION 3.22)
project(halo C)
find_package(MPI REQUIRED COMPONENTS C)
enable_testing()

if(WITH_MPIREQ)
  find_package(mpireq REQUIRED)
  mpireq_add_test(NAME "clean <1>" COMMAND halo clean "" "a;b" RANKS 2 CHECK)
  mpireq_add_test(NAME known COMMAND halo RANKS 1 BASELINE mpireq-baseline.json)
  mpireq_add_test(NAME suppressed COMMAND halo RANKS 1 SUPPRESSIONS known.supp)
  mpireq_add_test(NAME leaks COMMAND $<TARGET_FILE:halo> RANKS 1)
else()
  add_test(NAME first COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${RANKS}
                              ${MPIEXEC_PREFLAGS} $<TARGET_FILE:halo>)
endif()

add_executable(halo src/halo.c)
target_link_libraries(halo PRIVATE MPI::MPI_C)
