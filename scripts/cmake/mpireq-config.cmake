# find_package(mpireq): defines mpireq::mpireq and mpireq::headers. The choice of MPI is yours.
include("${CMAKE_CURRENT_LIST_DIR}/mpireq-targets.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/mpireq-add-test.cmake")
get_filename_component(_mpireq_run "${CMAKE_CURRENT_LIST_DIR}/../../../bin/mpireq-run" ABSOLUTE)
set_property(GLOBAL PROPERTY MPIREQ_RUN_PROGRAM "${_mpireq_run}")
unset(_mpireq_run)
