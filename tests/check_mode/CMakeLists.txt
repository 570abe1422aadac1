mpireq_mpi_test(check_mode test_check_mode.py)
mpireq_mpi_test(check_mode_random test_random.py)
mpireq_unit_test(footprint SOURCES footprint_test.cpp
                 "${PROJECT_SOURCE_DIR}/interpose/track/buffers/footprint.cpp")
