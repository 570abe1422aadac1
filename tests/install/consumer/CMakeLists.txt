# A user's project. With -DURL and -DCOMMIT it fetches mpireq; else it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

find_package(MPI REQUIRED)
if(URL)
  include(FetchContent)
  FetchContent_Declare(mpireq GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
  FetchContent_MakeAvailable(mpireq)
else()
  find_package(mpireq 0.1 REQUIRED)
endif()

add_executable(with_headers kind.c)
target_link_libraries(with_headers PRIVATE MPI::MPI_C mpireq::headers)

# The unkind case: MPI is named first, and libraries that look unused are dropped.
add_executable(with_library kind.c)
target_link_options(with_library PRIVATE LINKER:--as-needed)
target_link_libraries(with_library PRIVATE MPI::MPI_C mpireq::mpireq)
