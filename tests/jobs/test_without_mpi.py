"""Processes that have no MPI, and builds on machines that lack something."""

import shlex
import sys
import unittest
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

HERE = Path(__file__).parent


class WithoutMpiTest(PreloadedTest):
    def check_untouched(self, *command):
        before = set(self.folder.iterdir())
        result = self.execute([*self.inside(), *command])
        self.assertEqual(result.stderr, "")
        self.assertEqual(set(self.folder.iterdir()), before)
        return result.stdout

    @unittest.skipIf(job.SANITIZER_OPTIONS, "this build loads the sanitizers too")
    def test_process_gains_only_the_front(self):
        def files(maps):
            return {line.split(maxsplit=5)[5] for line in maps.splitlines() if "/" in line}

        bare = files(self.execute(["cat", "/proc/self/maps"]).stdout)
        self.assertEqual(files(self.check_untouched("cat", "/proc/self/maps")) - bare,
                         {str(job.LIBRARY.resolve())})

    def test_weak_reference_finds_no_mpi(self):
        self.execute(["gcc", HERE / "serial.c", "-o", "serial"])
        self.assertEqual(self.check_untouched("./serial"), "no MPI\n")

    def test_library_that_asks_by_dlsym_whether_mpi_runs(self):
        script = ("import ctypes; flag = ctypes.c_int(7);"
                  "ctypes.CDLL(None).MPI_Initialized(ctypes.byref(flag)); print(flag.value)")
        self.assertEqual(self.check_untouched(sys.executable, "-Bc", script), "0\n")

    def test_serial_stub_gets_its_calls(self):
        stub = self.folder / "libstub.so"
        self.execute(["gcc", "-shared", "-fPIC", HERE / "serial_stub.c", "-o", stub])
        self.execute(["gcc", HERE / "serial.c", "-Wl,--no-as-needed", stub, "-o", "serial"])
        self.assertEqual(self.check_untouched("./serial"), "11 22 33\n")

    def test_build_says_what_it_left_out_and_runs_no_job_without_a_launcher(self):
        alone = self.folder / "mpicc"
        alone.write_text(f'#!/bin/sh\nexec {shlex.quote(job.CC)} "$@"\n')
        alone.chmod(0o700)
        result = self.execute(["cmake", "-S", job.TESTS.parent, "-B", "build",
                               f"-DMPIREQ_MPI_COMPILERS={alone}", "-DMPIREQ_GFORTRAN=OFF"])
        self.assertIn(f"back end {job.MPI}", result.stdout)
        self.assertIn("left out: the Fortran tests", result.stdout)
        for family in ("mpich", "openmpi", "mpiabi"):
            self.assertEqual(f"left out: the {family} back end" in result.stdout,
                             not job.MPI.startswith(family))
        tests = self.execute(["ctest", "--test-dir", "build", "--show-only=json-v1"]).stdout
        self.assertIn("TEST_BUILD=", tests)
        self.assertNotIn("TEST_MPI=", tests)


job.main()
