"""Runs the cases of the C++ headers on two ranks, with and without the library."""

from pathlib import Path

from flags import STRICT
from support import job

SOURCE = Path(__file__).with_name("main.cpp")


class Cases(job.JobTest):
    def check_everything(self, compiler):
        """One build serves all the modes."""
        faults = ["-DMPI_COMPLETES_INACTIVE_REQUESTS"] if job.MPI.endswith("intel") else []
        self.program = self.compile(SOURCE, *STRICT, *faults, "-O0", "-g1", compiler=compiler)
        for mode in (self.alone, self.checked, self.errors, self.late, self.noisy, self.sessions):
            with self.subTest(mode.__name__):
                mode()

    def run_alone(self, mode):
        result = self.execute([*job.launcher(2), self.program, mode])
        self.assertEqual(result.stdout.count("done"), 2, result.stderr)
        return result.stderr

    def findings(self, mode):
        self.output = self.folder / mode
        self.execute(self.tracked(self.program, mode, options=["--check"]))
        report = self.view()
        self.assertEqual([rank["end"] for rank in report["ranks"]], ["finalized"] * 2)
        self.assertTrue(all(rank["requests"]["created"] for rank in report["ranks"]))
        return [(finding["check"], finding["severity"]) for finding in report["findings"]]

    def alone(self):
        stderr = self.run_alone("alone")
        self.assertNotIn("mpireq:", stderr)
        self.assertNotIn("leaked", stderr)  # MPICH says so of datatypes

    def checked(self):
        self.assertEqual(self.findings("loaded"), [])

    def errors(self):
        if job.MPI == "mpich-3.4.3":
            self.skipTest("it refuses a receive that is too short when it is posted")
        self.assertNotIn("mpireq:", self.run_alone("errors"))
        self.assertEqual(set(self.findings("errors")),
                         {("mpi-error", "warning"), ("bad-argument", "warning")})

    def late(self):
        self.assertEqual(self.run_alone("late").count("still active at MPI_Finalize"), 2)

    def noisy(self):
        log = self.folder / "stderr"
        with log.open("w") as stderr:
            process = self.start([*job.launcher(2), self.program, "noisy"], stderr=stderr)
        self.wait_until(lambda: "an exception is destroying an active request" in log.read_text()
                        or process.poll() is not None, "the notice")
        (self.folder / "noticed").touch()
        self.assertEqual(process.wait(job.LIMIT), 0, log.read_text())
        self.assertEqual(log.read_text().count("was destroyed: out of luck"), 2)

    def sessions(self):
        if not job.MPI.startswith(("openmpi-4", "mpich-3")):
            self.assertNotIn("leaked", self.run_alone("sessions"))


class WithGcc(Cases):
    def test_cases(self):
        self.check_everything("g++")


class WithClang(Cases):
    def test_cases(self):
        self.on_path("clang++")
        self.check_everything("clang++")


if __name__ == "__main__":
    job.main()
