mpireq_python_test(matching.reports test_reports.py)
