# Finds the MPI libraries to build back ends for.
#
# Sets MPIREQ_MPIS to their names, FAMILY-VERSION: mpich-4.0.2, openmpi-4.1.4, mpiabi-1.0.
# For each NAME:
#   mpireq_mpi_headers_NAME   target: its headers
#   mpireq_mpi_NAME           target: its headers and C library, with a run path
#   MPIREQ_MPI_NAME_CC        its C compiler wrapper
#   MPIREQ_MPI_NAME_FC        its Fortran compiler wrapper, or false
#   MPIREQ_MPI_NAME_LAUNCHER  its mpirun, or false
#   MPIREQ_MPI_NAME_CFLAGS    the flags that find its headers

function(mpireq_leave_out what)
  if(MPIREQ_REQUIRE_ALL)
    message(FATAL_ERROR "MPIREQ_REQUIRE_ALL is on, but this would be left out: ${what}")
  endif()
  message(STATUS "mpireq: left out: ${what}")
endfunction()

function(mpireq_default_mpi_compilers result)
  set(found "")
  foreach(name mpicc.mpich mpicc.openmpi mpicc mpicc_abi)
    unset(path)
    find_program(path ${name} NO_CACHE)
    if(path)
      list(APPEND found "${path}")
    endif()
  endforeach()
  list(APPEND found ${MPI_C_COMPILER})
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Names an MPI by its header, which is what a back end is generated from.
function(mpireq_name_mpi cflags result)
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" ${cflags} -dM -E -include mpi.h -x c /dev/null
    OUTPUT_VARIABLE macros
    ERROR_QUIET)
  foreach(macro MPI_ABI_VERSION MPI_ABI_SUBVERSION OMPI_MAJOR_VERSION OMPI_MINOR_VERSION
                OMPI_RELEASE_VERSION MPICH_VERSION)
    set(${macro} "")
    if(macros MATCHES "#define ${macro} \"?([0-9.]+)")
      set(${macro} "${CMAKE_MATCH_1}")
    endif()
  endforeach()
  if(MPICH_VERSION)
    set(name "mpich-${MPICH_VERSION}")
  elseif(OMPI_MAJOR_VERSION)
    set(name "openmpi-${OMPI_MAJOR_VERSION}.${OMPI_MINOR_VERSION}.${OMPI_RELEASE_VERSION}")
  elseif(MPI_ABI_VERSION)
    set(name "mpiabi-${MPI_ABI_VERSION}.${MPI_ABI_SUBVERSION}")
  else()
    set(name "")
  endif()
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

# Finds the first of several programs that stand beside a wrapper, with its suffix (.mpich).
function(mpireq_find_beside wrapper result)
  cmake_path(GET wrapper PARENT_PATH folder)
  cmake_path(GET wrapper EXTENSION suffix)
  list(TRANSFORM ARGN APPEND "${suffix}" OUTPUT_VARIABLE names)
  find_program(beside NAMES ${names} PATHS "${folder}" NO_DEFAULT_PATH NO_CACHE)
  set(${result} "${beside}" CACHE INTERNAL "")
endfunction()

function(mpireq_add_mpi compiler)
  find_program(wrapper "${compiler}" NO_CACHE)
  if(NOT wrapper)
    message(FATAL_ERROR "The MPI compiler wrapper '${compiler}' was not found")
  endif()
  execute_process(COMMAND "${wrapper}" -show OUTPUT_VARIABLE shown ERROR_QUIET)
  separate_arguments(words UNIX_COMMAND "${shown}")
  foreach(letter I D L l)
    set(${letter} ${words})
    list(FILTER ${letter} INCLUDE REGEX "^-${letter}")
    list(TRANSFORM ${letter} REPLACE "^-${letter}" "" OUTPUT_VARIABLE ${letter}_values)
  endforeach()

  set(cflags ${I} ${D})
  mpireq_name_mpi("${cflags}" name)
  if(NOT name)
    set(problem "'${wrapper} -show' leads to no mpi.h of MPICH, Open MPI or the standard ABI")
    if(MPIREQ_MPI_COMPILERS)
      message(FATAL_ERROR "${problem}")
    endif()
    mpireq_leave_out("${problem}")
    return()
  endif()
  if(name IN_LIST MPIREQ_MPIS)
    return()
  endif()

  # By full path: two MPIs may each have a libmpi.so, and CMake then sets the run path.
  set(libraries "")
  foreach(short IN LISTS l_values)
    unset(library)
    find_library(library ${short} HINTS ${L_values} NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH
                 NO_CACHE REQUIRED)
    list(APPEND libraries "${library}")
  endforeach()

  add_library(mpireq_mpi_headers_${name} INTERFACE)
  target_include_directories(mpireq_mpi_headers_${name} SYSTEM INTERFACE ${I_values})
  target_compile_definitions(mpireq_mpi_headers_${name} INTERFACE ${D_values} MPICH_SKIP_MPICXX
                                                                  OMPI_SKIP_MPICXX)
  add_library(mpireq_mpi_${name} INTERFACE)
  target_link_libraries(mpireq_mpi_${name} INTERFACE mpireq_mpi_headers_${name} ${libraries})
  target_link_options(mpireq_mpi_${name} INTERFACE LINKER:--allow-shlib-undefined)

  set(MPIREQ_MPI_${name}_CC "${wrapper}" CACHE INTERNAL "")
  set(MPIREQ_MPI_${name}_CFLAGS "${cflags}" CACHE INTERNAL "")
  mpireq_find_beside("${wrapper}" MPIREQ_MPI_${name}_LAUNCHER mpirun mpiexec)
  if(name MATCHES "^mpiabi") # The mpifort beside it belongs to the MPI's own ABI.
    set(MPIREQ_MPI_${name}_FC FALSE CACHE INTERNAL "")
  else()
    mpireq_find_beside("${wrapper}" MPIREQ_MPI_${name}_FC mpifort mpif90)
  endif()
  set(MPIREQ_MPIS ${MPIREQ_MPIS} ${name} PARENT_SCOPE)
  message(STATUS "mpireq: back end ${name}, from ${wrapper}")
endfunction()

set(MPIREQ_MPIS "")
set(mpi_compilers "${MPIREQ_MPI_COMPILERS}")
if(NOT mpi_compilers)
  mpireq_default_mpi_compilers(mpi_compilers)
endif()
foreach(mpi_compiler IN LISTS mpi_compilers)
  mpireq_add_mpi("${mpi_compiler}")
endforeach()

if(NOT MPIREQ_MPIS)
  message(FATAL_ERROR "No MPI was found. Install one, or name its compiler wrapper: "
                      "-DMPIREQ_MPI_COMPILERS=/path/to/mpicc")
endif()
foreach(family mpich openmpi mpiabi)
  if(NOT MPIREQ_MPIS MATCHES "${family}-")
    mpireq_leave_out("the ${family} back end, as no such MPI was found or named")
  endif()
endforeach()
