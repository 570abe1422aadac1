file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" mpireq/*)
foreach(header IN LISTS headers)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/include/${header}" COPYONLY)
endforeach()
configure_file(python/mpireq.py "${MPIREQ_LIB_DIR}/mpireq/python/mpireq.py" COPYONLY)

add_library(mpireq_headers INTERFACE)
add_library(mpireq::headers ALIAS mpireq_headers)
target_include_directories(mpireq_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                    $<INSTALL_INTERFACE:include>)
# A project that has not enabled C++ would be refused the feature.
target_compile_features(mpireq_headers INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_link_libraries(mpireq_headers INTERFACE ${CMAKE_DL_LIBS})
