# mpireq::access. It is part of the user's program, so it gets none of the project's own settings.
add_library(mpireq_access STATIC loads_and_stores.cpp copies.cpp atomics.cpp wide_atomics.cpp)
add_library(mpireq::access ALIAS mpireq_access)
target_include_directories(mpireq_access PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(mpireq_access PRIVATE -O2 -fno-exceptions -fno-sanitize=all
                                             -falign-functions=32)
set(folder "${MPIREQ_LIB_DIR}/mpireq/access")
set_target_properties(mpireq_access PROPERTIES OUTPUT_NAME mpireq-access EXPORT_NAME access
                                               ARCHIVE_OUTPUT_DIRECTORY "${folder}")
add_dependencies(mpireq mpireq_access)

set(wrapped memcpy mempcpy memmove memset strncpy)
list(TRANSFORM wrapped REPLACE ".+" "__\\0_chk" OUTPUT_VARIABLE fortified)
list(APPEND wrapped strcpy memcmp bcmp)
list(TRANSFORM wrapped PREPEND -fno-builtin- OUTPUT_VARIABLE keep_calls)
list(APPEND wrapped ${fortified})
list(TRANSFORM wrapped PREPEND --wrap=)
list(JOIN wrapped , wrap_options)

# The macro would make libraries' headers call more of ThreadSanitizer.
set(instrument -fsanitize=thread -U__SANITIZE_THREAD__)
target_compile_options(mpireq_access INTERFACE ${instrument}
                                               "$<$<COMPILE_LANGUAGE:C,CXX>:${keep_calls}>")
target_link_options(mpireq_access INTERFACE "LINKER:${wrap_options}")
target_link_libraries(mpireq_access INTERFACE ${CMAKE_DL_LIBS})

# GCC asks for -ltsan if it compiles and links in one step. This linker script takes its place.
file(CONFIGURE OUTPUT "${folder}/libtsan.so" CONTENT "INPUT(libmpireq-access.a)\n")
list(JOIN instrument " " instrument)
list(JOIN keep_calls " " keep_calls)
configure_file("${PROJECT_SOURCE_DIR}/scripts/cmake/mpireq-access.pc.in"
               "${MPIREQ_LIB_DIR}/pkgconfig/mpireq-access.pc" @ONLY)
