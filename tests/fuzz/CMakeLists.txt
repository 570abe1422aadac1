# Each reader has an entry point for libFuzzer. Without MPIREQ_FUZZ, the program only replays.
set(viewer "$<FILTER:$<TARGET_OBJECTS:mpireq-view>,EXCLUDE,/view/main[.]cpp>")
add_library(fuzz_support STATIC support.cpp)
target_link_libraries(fuzz_support PUBLIC "$<TARGET_PROPERTY:mpireq-view,LINK_LIBRARIES>")
if(MPIREQ_FUZZ)
  target_sources(fuzz_support INTERFACE mutator.cpp)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_support PRIVATE replay.cpp)
endif()

foreach(reader state report suppressions)
  # From an archive, the linker would leave out the checks: nothing refers to them.
  add_executable(fuzz_${reader} ${reader}.cpp "${viewer}")
  target_link_libraries(fuzz_${reader} PRIVATE fuzz_support)
  file(GLOB corpus CONFIGURE_DEPENDS corpus/${reader}/*)
  add_test(NAME fuzz.${reader} COMMAND fuzz_${reader} ${corpus})
  set_tests_properties(fuzz.${reader} PROPERTIES TIMEOUT 600 LABELS unit)
endforeach()
