add_subdirectory(format)

# Each folder includes only those before it.
set(sources "")
foreach(folder json load symbolize analyse analyse/hang analyse/matching analyse/collectives
               analyse/replay analyse/batches analyse/one_sided analyse/waits analyse/checks render watch view)
  file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(APPEND sources ${found})
endforeach()

add_executable(mpireq-view ${sources})
target_link_libraries(
  mpireq-view PRIVATE mpireq_format CLI11::CLI11 simdjson::simdjson PkgConfig::MPIREQ_DW fmt::fmt
                      Threads::Threads)
find_path(MPIREQ_OTF2_INCLUDE otf2/OTF2_GlobalDefWriter.h)
find_library(MPIREQ_OTF2_LIBRARY otf2)
if(MPIREQ_OTF2_INCLUDE AND MPIREQ_OTF2_LIBRARY)
  target_include_directories(mpireq-view SYSTEM PRIVATE "${MPIREQ_OTF2_INCLUDE}")
  target_link_libraries(mpireq-view PRIVATE "${MPIREQ_OTF2_LIBRARY}")
  set_source_files_properties(render/otf2.cpp PROPERTIES COMPILE_DEFINITIONS MPIREQ_HAS_OTF2)
elseif(MPIREQ_REQUIRE_ALL)
  message(FATAL_ERROR "MPIREQ_REQUIRE_ALL needs the OTF2 library")
endif()
target_include_directories(mpireq-view SYSTEM PRIVATE ${MPIREQ_XXHASH_INCLUDE_DIRS})
set_target_properties(mpireq-view PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${MPIREQ_BIN_DIR}")
add_subdirectory(html)
mpireq_compile_by_folder(mpireq-view)
# The fuzzers link all the rest.
set_source_files_properties(view/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
