"""Exceptions and runtime errors of C++, Fortran and Python."""

from crashed import CASES, HERE, CrashTest
from support import job
from support.job import marked_lines, once

PYTHON = "/usr/bin/python3"
ENDINGS = HERE / "endings.py"


@once
class Compiled(CrashTest):
    def test_uncaught_exception(self):
        source = HERE / "throws.cpp"
        self.run_as_bare(self.built(source))
        self.assert_crash(source, marked_lines(source), "an uncaught std::out_of_range")

    def test_fortran_error_is_a_crash_and_error_stop_is_not(self):
        source = HERE / "errors.f90"
        if job.MPI.startswith("mpiabi"):
            self.skipTest("the standard ABI has no Fortran binding")
        if not job.FC:
            self.missing("a Fortran compiler")
        self.assertIn("Bad integer", self.run_alone(self.built(source)).stderr)
        self.assert_crash(source, marked_lines(source), "a Fortran runtime error")
        self.run_alone(self.built(source), "stop")
        self.assertEqual(self.checks(), ["no-finalize"])


class Python(CrashTest):
    def setUp(self):
        super().setUp()
        self.require_system_mpi4py()

    def test_exception_and_the_hang_that_follows(self):
        source = CASES / "bug_python_exception.py"
        process = self.start([*job.launcher(2), *self.inside(), PYTHON, source])
        self.wait_until(lambda: "[deadlock]" in self.execute([job.VIEW, self.output],
                                                             status=None).stdout, "the deadlock")
        view = self.view()
        job.kill_tree(process)
        found = {finding["check"]: finding for finding in view["findings"]}
        deadlock = found.pop("deadlock")
        self.assert_crash(source, marked_lines(source), "uncaught ValueError: invalid literal",
                          {"findings": found.values()})
        standing = view["jobs"][0]["standing"]
        self.assertEqual((standing["failed_first"], deadlock["ranks"]), ([0], [1]))
        self.assertIn("ValueError", deadlock["message"])
        self.assertNotIn("MPI_Finalize", deadlock["message"] + standing["summary"])

    def test_ways_to_end_after_an_exception(self):
        for words in [ENDINGS, "plain"], [ENDINGS, "hook"], ["-m", "mpi4py", ENDINGS, "plain"]:
            with self.subTest(words):
                done = self.run_alone(PYTHON, *words)
                self.assertEqual((done.returncode, done.stdout),
                                 (3, "hook ran\n") if "hook" in words else (1, ""))
                self.assert_crash(ENDINGS, marked_lines(ENDINGS), "uncaught KeyError: 'steps'")

    def test_no_crash(self):
        for how, status in ("caught", 2), ("interrupt", -2):
            with self.subTest(how):
                self.assertEqual(self.run_alone(PYTHON, ENDINGS, how).returncode, status)
                self.assertEqual(self.checks(), [])

    def test_faulthandler_still_runs(self):
        done = self.run_alone(PYTHON, ENDINGS, "fault")
        self.assertEqual(done.returncode, -11)
        self.assertIn("Fatal Python error: Segmentation fault", done.stderr)
        self.assertEqual(self.checks(), ["crash"])


if __name__ == "__main__":
    job.main()
