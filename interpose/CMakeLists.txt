# What follows from the table of routines alone is written now, for every target. So is the list of
# checks.
file(GLOB generator CONFIGURE_DEPENDS spec/*.py spec/routines.txt)
set(generate "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/spec/generate.py")
set(folder "${CMAKE_CURRENT_BINARY_DIR}/table")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator})
execute_process(COMMAND ${generate} table "${folder}" COMMAND_ERROR_IS_FATAL ANY)
target_include_directories(mpireq_settings INTERFACE "${folder}")

file(GLOB checks CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" checks/*.hpp)
string(REGEX REPLACE "([^;]+);?" "#include \"\\1\"\n" includes "${checks}")
list(TRANSFORM checks REPLACE ".*/(.*)[.]hpp" "checks::\\1::Subscriber")
list(JOIN checks ", " checks)
file(CONFIGURE OUTPUT "${folder}/check_list.hpp" CONTENT "${includes}#define MPIREQ_CHECKS ${checks}\n")

# The front: libc alone.
file(GLOB sources CONFIGURE_DEPENDS front/*.cpp front/*.S runtime/image.cpp)
add_library(mpireq SHARED ${sources})
add_library(mpireq::mpireq ALIAS mpireq)
target_compile_options(mpireq PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti
                                      -fno-threadsafe-statics>)
target_link_libraries(mpireq PRIVATE $<BUILD_INTERFACE:mpireq_settings> ${CMAKE_DL_LIBS})
# Their hooks end in tail calls, and so leave no frame in the program's stacks.
set_source_files_properties(front/signal_actions.cpp front/signal_stacks.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
# -z now: a signal handler may have too little stack for the dynamic linker.
target_link_options(mpireq PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--as-needed,--exclude-libs,ALL,-z,nodelete,-z,now)
if(MPIREQ_SANITIZE)
  # The loader puts an auxiliary library before the one that names it, so preloading the front is
  # enough to have the sanitizer's allocator come first.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(mpireq PRIVATE "LINKER:--auxiliary=${runtime}")
endif()
set_target_properties(mpireq PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${MPIREQ_LIB_DIR}")

add_subdirectory(access)

# What needs no mpi.h is compiled once, for all back ends.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp track/*.cpp track/buffers/*.cpp)
add_library(mpireq_tracker STATIC ${sources})
mpireq_compile_by_folder(mpireq_tracker)
set_source_files_properties(runtime/fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# One instruction reaches a thread's variable. Otherwise a library that is opened at run time calls
# __tls_get_addr, which may call free(), which --check hooks.
target_compile_options(mpireq_tracker PUBLIC -ftls-model=initial-exec)
# GCC would clear a wrapper's event with rep stos, which takes as long to start as all the rest.
include(CheckCXXCompilerFlag)
set(clearing -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign)
check_cxx_compiler_flag(${clearing} MPIREQ_HAS_MEMSET_STRATEGY)
if(MPIREQ_HAS_MEMSET_STRATEGY)
  target_compile_options(mpireq_tracker PUBLIC ${clearing})
endif()
# libunwind has _Unwind_* too. libgcc_s comes first, so that the program's exceptions, which pass
# through wrappers, never meet a second unwinder.
target_link_libraries(
  mpireq_tracker PUBLIC mpireq_format Threads::Threads ${CMAKE_DL_LIBS} gcc_s
                        PkgConfig::MPIREQ_UNWIND)
target_include_directories(mpireq_tracker SYSTEM
                           PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
                                  ${MPIREQ_XXHASH_INCLUDE_DIRS})

file(GLOB sources CONFIGURE_DEPENDS mpi/*.cpp)
if(MPIREQ_SANITIZE)
  # It reads a buffer as MPI would, also one that a faulty program has freed.
set_source_files_properties(track/buffers/contents.cpp PROPERTIES COMPILE_OPTIONS
                                                                    "-fno-sanitize=address;-O2")
endif()
# For mpi/static_guards.cpp.
set(guards LINKER:--wrap=__cxa_guard_acquire,--wrap=__cxa_guard_release,--wrap=__cxa_guard_abort)
set(MPIREQ_STATIC_GUARDS ${guards} PARENT_SCOPE)
foreach(mpi IN LISTS MPIREQ_MPIS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${mpi}")
  set(generated "${folder}/wrappers.cpp" "${folder}/library_contents.inc"
                "${folder}/error_classes.inc" "${folder}/library_features.hpp"
                "${folder}/calls.inc")
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${generate} back-end "${folder}" "${CMAKE_C_COMPILER}" ${MPIREQ_MPI_${mpi}_CFLAGS}
    DEPENDS ${generator}
    VERBATIM)

  set(target mpireq_backend_${mpi})
  add_library(${target} MODULE ${sources} ${generated})
  mpireq_compile_by_folder(${target})
  target_include_directories(${target} PRIVATE "${folder}")
  # Adding to two counters with one vector instruction stalls the next load of either.
  target_compile_options(${target} PRIVATE -Wno-deprecated-declarations -fno-tree-slp-vectorize)
  # So that an edit elsewhere does not move the hot wrappers across cache lines.
  target_compile_options(${target} PRIVATE -falign-functions=64)
  target_link_libraries(${target} PRIVATE mpireq_tracker mpireq_mpi_headers_${mpi})
  # The program may bring another libstdc++, so ours is static and hidden.
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--gc-sections,-z,defs
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mpi/exports.map")
  target_link_options(${target} PRIVATE ${guards})
  set_target_properties(
    ${target}
    PROPERTIES PREFIX ""
               OUTPUT_NAME ${mpi}
               LIBRARY_OUTPUT_DIRECTORY "${MPIREQ_LIB_DIR}/mpireq")
  add_dependencies(mpireq ${target})
endforeach()
