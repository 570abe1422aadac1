mpireq_python_test(html.page test_page.py)
mpireq_python_test(html.file test_file.py)
mpireq_python_test(html.slowness test_slowness.py)

mpireq_any_mpi_test(html.jobs test_jobs.py)
