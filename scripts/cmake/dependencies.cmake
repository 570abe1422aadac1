# Third-party libraries, and the settings that all of mpireq's own C++ shares.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(MPIREQ_DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(MPIREQ_UNWIND REQUIRED IMPORTED_TARGET libunwind)
pkg_check_modules(MPIREQ_XXHASH REQUIRED libxxhash>=0.8) # its header alone

add_library(mpireq_settings INTERFACE)
target_include_directories(mpireq_settings INTERFACE "${PROJECT_SOURCE_DIR}"
                                                     "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(mpireq_settings INTERFACE MPIREQ_VERSION_STRING="${PROJECT_VERSION}")
target_compile_options(
  mpireq_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                            $<$<BOOL:${MPIREQ_WERROR}>:-Werror>)

# Compiles each folder of a target as one file. Most of a compiler's time goes into the same library
# headers, so this takes a third as long. Private names must differ within a folder.
function(mpireq_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(generated "${source}" GENERATED)
    if(NOT generated)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
