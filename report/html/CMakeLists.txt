# The HTML format: the code that writes the data, and the page that shows it, as strings.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB styles CONFIGURE_DEPENDS page/*.css)
file(GLOB scripts CONFIGURE_DEPENDS page/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html ${styles} ${scripts})

foreach(kind styles scripts)
  set(text "")
  foreach(path IN LISTS ${kind})
    file(READ "${path}" content)
    string(APPEND text "${content}\n")
  endforeach()
  set(${kind} "${text}")
endforeach()
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(page.cpp.in page.cpp @ONLY)

target_sources(mpireq-view PRIVATE ${sources} "${CMAKE_CURRENT_BINARY_DIR}/page.cpp")
