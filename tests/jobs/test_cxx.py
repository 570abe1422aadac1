"""C++ programs: exceptions, thread cancellation and Boost.MPI."""

import shutil
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

HERE = Path(__file__).parent


class CxxTest(PreloadedTest):
    def check_no_error(self):
        """Returns what each rank made."""
        view = self.view()
        self.assertEqual([each for each in view["findings"] if each["severity"] == "error"], [])
        self.assertEqual([(rank["end"], rank["requests"]["live"]) for rank in view["ranks"]],
                         [("finalized", 0)] * 2)
        return [rank["requests"]["by_kind"] for rank in view["ranks"]]

    def test_exception_from_an_error_handler_passes_through_the_wrapper(self):
        self.preloaded(self.built(HERE / "unwinding.cpp"), "exceptions")
        self.assertEqual(self.check_no_error(), [{"irecv": 3, "isend": 3}] * 2)

    def test_request_that_ended_in_an_exception_is_no_leak(self):
        self.preloaded(self.built(HERE / "unwinding.cpp"), "failed_wait")
        view = self.view()
        self.assertEqual([each for each in view["findings"] if each["severity"] == "error"], [])
        self.assertEqual([rank["requests"]["created"] for rank in view["ranks"]], [1, 1])

    def test_thread_is_cancelled_within_a_call_and_not_before(self):
        self.preloaded(self.built(HERE / "unwinding.cpp"), "cancellation")
        self.assertEqual(self.check_no_error(), [{"irecv": 2, "isend": 3}] * 2)

    def test_boost(self):
        default = shutil.which("mpicc", path="/usr/bin")
        if not (default and Path(default).samefile(job.CC)):
            self.skipTest("Boost.MPI is built for the system's default MPI")
        if not Path("/usr/include/boost/mpi.hpp").exists():
            self.missing("Boost.MPI")
        libraries = ["-lboost_mpi", "-lboost_serialization"]
        self.preloaded(self.built(HERE / "boost.cpp", "-O0", *libraries))
        for made in self.check_no_error():
            self.assertGreaterEqual(made["isend"], 2)
            self.assertGreaterEqual(made["irecv"], 1)
        self.assertEqual(self.view()["findings"], [])


job.main()
