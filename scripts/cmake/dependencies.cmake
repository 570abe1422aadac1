# Third-party libraries, and the settings that all of mpireq's own C++ shares.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
pkg_check_modules(MPIREQ_UNWIND REQUIRED IMPORTED_TARGET libunwind)
pkg_check_modules(MPIREQ_XXHASH REQUIRED libxxhash>=0.8) # its header alone

add_library(mpireq_settings INTERFACE)
target_include_directories(mpireq_settings INTERFACE "${PROJECT_SOURCE_DIR}"
                                                     "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(mpireq_settings INTERFACE MPIREQ_VERSION_STRING="${PROJECT_VERSION}")
target_compile_options(
  mpireq_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                            $<$<BOOL:${MPIREQ_WERROR}>:-Werror>)
