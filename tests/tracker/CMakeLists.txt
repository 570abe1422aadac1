mpireq_unit_test(
  tracker
  SOURCES table_test.cpp stopped_thread_test.cpp processor_test.cpp heap_test.cpp wait_timer_test.cpp
          no_subscribers.cpp "${PROJECT_SOURCE_DIR}/interpose/front/jumps.S"
  LIBRARIES mpireq_tracker)
target_include_directories(tracker_test BEFORE PRIVATE jumps)
# A thread state lasts for ever, and LeakSanitizer does not look into the arena that holds it.
set_tests_properties(tracker PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

mpireq_unit_test(tracker_guards SOURCES static_guards_test.cpp
                                        "${PROJECT_SOURCE_DIR}/interpose/mpi/static_guards.cpp")
target_link_options(tracker_guards_test PRIVATE ${MPIREQ_STATIC_GUARDS})

# The table again, with its sources under ThreadSanitizer, which goes with no other sanitizer.
if(CMAKE_CROSSCOMPILING OR MPIREQ_SANITIZE)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interpose/track/*.cpp")
mpireq_unit_test(
  tracker_threads
  SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/table_test.cpp"
          "${CMAKE_CURRENT_SOURCE_DIR}/no_subscribers.cpp" ${sources}
  LIBRARIES mpireq_tracker)
mpireq_compile_by_folder(tracker_threads_test)
target_compile_options(tracker_threads_test PRIVATE -fsanitize=thread)
target_link_options(tracker_threads_test PRIVATE -fsanitize=thread)
# Before version 13, g++'s runtime cannot start where the kernel randomises 32 bits of an address.
if(NOT MPIREQ_REQUIRE_ALL)
  set_tests_properties(tracker_threads PROPERTIES SKIP_REGULAR_EXPRESSION
                                                  "unexpected memory mapping")
endif()
