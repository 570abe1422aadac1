"""Python lines where mpi4py is not the caller: in a stuck rank, and behind a compiled library."""

from pathlib import Path

from interpreter import PYTHON, Mpi4pyTest
from support import job
from support.rank_reports import await_reports

SCRIPT = Path(__file__).with_name("outside.py")
LIBRARY = Path(__file__).with_name("library.c")


def line(mark):
    (number,) = job.marked_lines(SCRIPT, f"# {mark}")
    return number


def own_frames(frames):
    return [(frame["function"], frame["line"]) for frame in frames
            if frame.get("file") == str(SCRIPT)]


class OutsideMpi4py(Mpi4pyTest):
    def stacks_of(self, case, threads):
        process = self.start([*job.launcher(1), *self.inside(), PYTHON, "-B", SCRIPT, case])

        def stacks(report):
            found = [(each["motion"], own_frames(report["frames"][at] for at in each["stack"]))
                     for each in report.get("stacks", [])]
            return [(motion, frames) for motion, frames in found
                    if frames and frames[0][0] != "<module>"]

        (report,) = await_reports(self, process, lambda seen: len(stacks(seen[0])) == threads,
                                  "Python stacks")
        return stacks(report)

    def test_blocked_threads_while_one_holds_the_interpreter_lock(self):
        self.assertEqual(self.stacks_of("stuck", threads=2), [
            ("blocked", [("__init__", line("HOLDS THE LOCK")), ("stuck", line("MAKES A SOLVER")),
                         ("<module>", line("MAIN"))]),
            ("blocked", [("schlüssel", line("SLEEPS"))])])

    def test_loop(self):
        self.assertEqual(self.stacks_of("loops", threads=1),
                         [("moving", [("loops", line("LOOPS")), ("<module>", line("MAIN"))])])

    def test_calls_through_a_library(self):
        library = self.compile(LIBRARY, "-O0", "-shared", "-fPIC", name="library.so")
        self.preloaded(PYTHON, "-B", SCRIPT, "library", library, ranks=1)
        sites = [site for site in self.view()["sites"] if site["routine"] == "MPI_Barrier"]
        self.assertEqual({(site["stack"][0]["line"], site["calls"]) for site in sites},
                         {(*job.marked_lines(LIBRARY, "LIBRARY"), 3)})
        marks = ["WITHOUT THE LOCK", "BY THE SAME C STACK", "WITH THE LOCK", "DEEP"]
        self.assertCountEqual(
            [own_frames(site["stack"]) for site in sites],
            [[], *([("library", line(mark)), ("<module>", line("MAIN"))] for mark in marks)])


job.main()
