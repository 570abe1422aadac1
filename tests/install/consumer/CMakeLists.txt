# A user's project. With -DURL and -DCOMMIT it fetches mpireq; else it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(WITH_CXX)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 14)
endif()

find_package(MPI REQUIRED COMPONENTS C)
if(URL)
  include(FetchContent)
  FetchContent_Declare(mpireq GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
  FetchContent_MakeAvailable(mpireq)
else()
  find_package(mpireq 0.1 REQUIRED)
endif()

add_executable(with_headers kind.c)
target_link_libraries(with_headers PRIVATE MPI::MPI_C mpireq::headers)

enable_testing()
mpireq_add_test(NAME kind COMMAND with_headers RANKS 1)

if(WITH_CXX)
  file(WRITE "${PROJECT_BINARY_DIR}/cxx.cpp" "#include <mpireq/request.hpp>\nint main() {}\n")
  add_executable(with_cxx "${PROJECT_BINARY_DIR}/cxx.cpp")
  target_compile_definitions(with_cxx PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  target_link_libraries(with_cxx PRIVATE MPI::MPI_C mpireq::headers)
endif()

add_executable(with_access "${CMAKE_CURRENT_SOURCE_DIR}/../../cases/bug_read_before_wait.c")
target_link_libraries(with_access PRIVATE MPI::MPI_C mpireq::access)

# The unkind case: MPI is named first, and libraries that look unused are dropped.
add_executable(with_library kind.c)
target_link_options(with_library PRIVATE LINKER:--as-needed)
target_link_libraries(with_library PRIVATE MPI::MPI_C mpireq::mpireq)
