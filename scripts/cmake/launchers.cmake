# Keeps the tests from an MPI whose launcher starts each rank as a job of its own. Ubuntu 24.04's
# MPICH does: its library speaks PMIx, and its mpirun does not.

function(mpireq_try_launcher mpi)
  set(folder "${PROJECT_BINARY_DIR}/launchers/${mpi}")
  file(COPY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/size.c" DESTINATION "${folder}")
  cmake_path(GET MPIREQ_MPI_${mpi}_CC PARENT_PATH bin)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "MPICH_CC=${CMAKE_C_COMPILER}" "${MPIREQ_MPI_${mpi}_CC}"
            size.c -o size "-Wl,-rpath,${bin}/../lib"
    WORKING_DIRECTORY "${folder}" OUTPUT_QUIET ERROR_QUIET)
  execute_process(
    COMMAND "${MPIREQ_MPI_${mpi}_LAUNCHER}" -n 2 ./size
    WORKING_DIRECTORY "${folder}" INPUT_FILE /dev/null OUTPUT_VARIABLE sizes ERROR_QUIET TIMEOUT 60)
  # Any other failure is left for the tests to show.
  if(sizes MATCHES "size 1")
    mpireq_leave_out("jobs on ${mpi}, as its mpirun starts unconnected ranks")
    set(MPIREQ_MPI_${mpi}_LAUNCHER FALSE CACHE INTERNAL "")
  endif()
endfunction()

foreach(mpi IN LISTS MPIREQ_MPIS)
  if(NOT MPIREQ_MPI_${mpi}_LAUNCHER)
    mpireq_leave_out("jobs on ${mpi}, as it has no mpirun")
  elseif(mpi MATCHES "^mpich")
    mpireq_try_launcher(${mpi})
  endif()
endforeach()
