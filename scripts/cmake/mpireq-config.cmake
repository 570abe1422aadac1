# find_package(mpireq): defines mpireq::mpireq and mpireq::headers. The choice of MPI is yours.
include("${CMAKE_CURRENT_LIST_DIR}/mpireq-targets.cmake")
