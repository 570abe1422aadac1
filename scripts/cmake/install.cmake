# How other projects get mpireq: the link interface, the install tree and the packages.

# The library must come before the MPI library however the user orders them, so it is named among
# the link options, which precede all libraries. --no-as-needed stays on after it: the library
# defines the MPI routines, so the linker would otherwise drop MPI itself as unused.
target_link_options(mpireq INTERFACE LINKER:--no-as-needed "$<TARGET_FILE:$<TARGET_NAME:mpireq>>")
target_link_libraries(mpireq INTERFACE mpireq_headers)
set_target_properties(mpireq_headers PROPERTIES EXPORT_NAME headers)

include("${CMAKE_CURRENT_LIST_DIR}/mpireq-add-test.cmake")
set_property(GLOBAL PROPERTY MPIREQ_RUN_PROGRAM "${MPIREQ_BIN_DIR}/mpireq-run")

if(NOT MPIREQ_INSTALL)
  return()
endif()

# The folders are fixed, not GNUInstallDirs': the parts find each other by relative paths.
list(TRANSFORM MPIREQ_MPIS PREPEND mpireq_backend_ OUTPUT_VARIABLE back_ends)
install(TARGETS mpireq mpireq_headers EXPORT mpireq LIBRARY DESTINATION lib)
install(TARGETS mpireq_access EXPORT mpireq ARCHIVE DESTINATION lib/mpireq/access)
install(FILES "${MPIREQ_LIB_DIR}/mpireq/access/libtsan.so" DESTINATION lib/mpireq/access)
install(FILES "${MPIREQ_LIB_DIR}/pkgconfig/mpireq-access.pc" DESTINATION lib/pkgconfig)
install(TARGETS ${back_ends} LIBRARY DESTINATION lib/mpireq)
install(TARGETS mpireq-view RUNTIME DESTINATION bin)
install(PROGRAMS "${MPIREQ_BIN_DIR}/mpireq-run" DESTINATION bin)
install(DIRECTORY "${MPIREQ_LIB_DIR}/mpireq" DESTINATION lib FILES_MATCHING
        PATTERN "*.pm" PATTERN "*.py" PATTERN libmpireq.so PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/mpireq" DESTINATION include)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/man" DESTINATION share)
install(DIRECTORY scripts/modulefiles DESTINATION share)
install(DIRECTORY docs/ DESTINATION share/doc/mpireq PATTERN man EXCLUDE)

include(CMakePackageConfigHelpers)
set(generated "${PROJECT_BINARY_DIR}/package")
write_basic_package_version_file("${generated}/mpireq-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(EXPORT mpireq FILE mpireq-targets.cmake NAMESPACE mpireq:: DESTINATION lib/cmake/mpireq)
install(FILES scripts/cmake/mpireq-config.cmake "${generated}/mpireq-config-version.cmake"
        DESTINATION lib/cmake/mpireq)
install(FILES scripts/cmake/mpireq-add-test.cmake DESTINATION lib/cmake/mpireq)
foreach(module mpireq mpireq-headers)
  configure_file(scripts/cmake/${module}.pc.in "${generated}/${module}.pc" @ONLY)
  install(FILES "${generated}/${module}.pc" DESTINATION lib/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "mpireq" CACHE STRING "The Maintainer field of the .deb")
  set(CPACK_PACKAGE_DESCRIPTION
      "Follows every MPI_Request of a job: which line made it, what was misused,
where the time went, and what each rank was waiting for when it hung or died.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
