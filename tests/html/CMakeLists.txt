mpireq_python_test(html.page test_page.py)
mpireq_python_test(html.file test_file.py)
