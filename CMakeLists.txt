cmake_minimum_required(VERSION 3.22)
project(
  mpireq
  VERSION 0.1.0
  DESCRIPTION "Request checker and profiler for unmodified MPI jobs"
  LANGUAGES C CXX ASM)

option(MPIREQ_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MPIREQ_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(MPIREQ_WERROR "Treat compiler warnings as errors" OFF)
option(MPIREQ_REQUIRE_ALL "Fail where an MPI family or a group of tests would be left out" OFF)
option(MPIREQ_SANITIZE "Build with AddressSanitizer and UBSan (needs g++)" OFF)
option(MPIREQ_FUZZ "Build the fuzzers in tests/fuzz (needs clang++)" OFF)
set(MPIREQ_MPI_COMPILERS
    ""
    CACHE STRING "MPI C compiler wrappers to build back ends for (default: all that are found)")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE
      RelWithDebInfo
      CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree mirrors the install tree.
set(MPIREQ_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(MPIREQ_LIB_DIR "${PROJECT_BINARY_DIR}/lib")

include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/mpi_libraries.cmake)
include(scripts/cmake/sanitizers.cmake)

add_subdirectory(include)
add_subdirectory(report)
add_subdirectory(interpose)
add_subdirectory(scripts)
include(scripts/cmake/install.cmake)

if(MPIREQ_BUILD_TESTS)
  enable_testing()
  include(scripts/cmake/launchers.cmake)
  add_subdirectory(tests)
endif()
