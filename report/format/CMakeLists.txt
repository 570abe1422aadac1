# All that a rank and the viewer share. It goes into every back end, so its fmt is header-only:
# the program under the tool may bring another version.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mpireq_format STATIC ${sources})
mpireq_compile_by_folder(mpireq_format)
target_link_libraries(
  mpireq_format
  PUBLIC mpireq_settings
  PRIVATE fmt::fmt-header-only)
