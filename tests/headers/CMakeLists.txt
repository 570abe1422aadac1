# Compiling is what takes the time: the first MPI of each family gets both compilers, and what
# does not depend on the MPI is tested once.
set(families "")
foreach(mpi IN LISTS MPIREQ_TESTED_MPIS)
  if(NOT families)
    mpireq_python_test(headers.compile test_compile.py MPI ${mpi})
    # Never built: it tells clang-tidy how to read the headers.
    add_library(headers_cases OBJECT EXCLUDE_FROM_ALL main.cpp)
    target_link_libraries(headers_cases PRIVATE mpireq_settings mpireq_mpi_headers_${mpi})
  endif()
  string(REGEX MATCH "^[a-z]+" family "${mpi}")
  set(tests WithGcc)
  if(NOT family IN_LIST families AND NOT family STREQUAL mpiabi)
    list(APPEND tests WithClang)
  endif()
  list(APPEND families ${family})
  mpireq_python_test(headers.${mpi} test_run.py MPI ${mpi} ARGS ${tests})
endforeach()
