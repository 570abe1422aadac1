foreach(part merging bad_input output lines suppressions advice documents)
  mpireq_python_test(viewer.${part} test_${part}.py)
endforeach()

mpireq_any_mpi_test(viewer.symbols test_symbols.py)

mpireq_unit_test(
  viewer_names
  SOURCES names_test.cpp "${PROJECT_SOURCE_DIR}/report/symbolize/names.cpp"
          "${PROJECT_SOURCE_DIR}/report/symbolize/frames.cpp")

mpireq_unit_test(
  viewer_progress
  SOURCES progress_test.cpp "${PROJECT_SOURCE_DIR}/report/view/terminal.cpp"
          "${PROJECT_SOURCE_DIR}/report/render/page.cpp"
  LIBRARIES fmt::fmt util)
