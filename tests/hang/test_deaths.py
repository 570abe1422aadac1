"""Every way of dying leaves a readable state. TEST_KILLS runs of each level die at random."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

from hung import HangTest, line_in, line_of, standing, stood
from support import job
from support.job import thorough
from support.preloaded import LEVELS


class Deaths(HangTest):
    def prepare(self, case):
        """Past the barrier, and past the half second from which a rank counts as waiting."""
        self.launch("deaths", case, ranks=3)
        self.look_until(lambda report: stood(report, [0, 2], 0.5, line_of("deaths", "waits")),
                        "the others to wait")

    def check_what_is_left(self, report, pending_on=(0, 1, 2)):
        (pending,) = report["pending"]
        self.assertEqual((pending["ranks"], line_in(pending), pending["arguments"]["tag"]),
                         (list(pending_on), line_of("deaths", "pending"), 9))
        waiting = standing(report)["places"][1]
        self.assertEqual((waiting["ranks"], line_in(waiting), waiting["waits_for"]),
                         ([0, 2], line_of("deaths", "waits"), [1]))
        routines = {routine["routine"]: routine for routine in report["routines"]}
        self.assertEqual(routines["MPI_Barrier"]["calls"], 3)
        self.assertGreaterEqual(routines["MPI_Recv"]["time_ns"], 2 * waiting["idle_ns"])

    def dies(self, case, end, cause, checks=()):
        self.prepare(case)
        report = self.release_to_fail()
        self.assertNotEqual(self.job.returncode, 0)
        self.assertEqual([(rank["end"], rank["end_cause"]) for rank in report["ranks"]],
                         [("died", ""), (end, cause), ("died", "")])
        self.assertEqual([(finding["check"], finding["ranks"]) for finding in report["findings"]],
                         [(check, [1]) for check in checks])
        # A rank that leaves no word is known to be the first only if the launcher is slow to kill.
        self.assertIn(standing(report)["failed_first"], [[1]] if cause else [[1], []])
        self.assertEqual(standing(report)["culprits"], [1])
        self.assertNotIn("slow", standing(report)["summary"])
        self.check_what_is_left(report, [0, 2] if "leak" in checks else [0, 1, 2])
        self.assertEqual(standing(self.view("--collect")), standing(report))
        self.assertEqual(list(self.output.glob("*.state")), [])
        self.assertEqual(standing(self.view()), standing(report))
        return report

    def test_sigkill(self):
        self.dies("killed", "died", "")

    @thorough
    def test_crash(self):
        report = self.dies("crashes", "died", "", checks=["crash"])
        self.assertEqual(standing(report)["failed_first"], [1])

    def test_abort(self):
        report = self.dies("aborts", "aborted", "MPI_Abort")
        self.assertEqual(report["ranks"][1]["end_code"], 7)
        self.assertEqual(line_in(standing(report)["places"][0]), line_of("deaths", "aborts here"))
        self.assertIn("rank 1 failed first, by calling MPI_Abort", self.text())

    @thorough
    def test_exit_without_finalize(self):
        self.dies("exits", "died", "exit", checks=["no-finalize", "leak"])

    @thorough
    def test_fatal_error_handler(self):
        report = self.dies("refused", "aborted", "mpi-error", checks=["bad-argument"])
        self.assertEqual(line_in(report["findings"][0]), line_of("deaths", "refused here"))

    @thorough
    def test_batch_time_limit(self):
        self.prepare("killed")
        # Intel's mpirun is a script that passes no signal on; its child is the launcher.
        is_script = job.MPI.endswith("intel")
        os.kill(job.descendants(self.job.pid)[0] if is_script else self.job.pid, signal.SIGTERM)
        report = self.final_report()
        self.assertEqual({rank["end"] for rank in report["ranks"]}, {"died"})
        self.assertEqual(report["findings"], [])
        self.check_what_is_left(report)

    def check_counts(self, report):
        """One call at most is half recorded on each rank, and it is at one request."""
        self.assertEqual((report["unreadable"], report["jobs"][0]["missing"]), ([], []))
        self.assertEqual([each for each in report["findings"] if each["severity"] == "error"], [])
        for rank in report["ranks"]:
            counts = rank["requests"]
            self.assertLessEqual(abs(counts["created"] - counts["completed"] - counts["live"]), 1)
            self.assertEqual(sum(counts["by_kind"].values()), counts["created"])
            posted = sum(peer["sends"] + peer["receives"] for peer in rank["peers"])
            self.assertIn(posted - counts["created"], (0, 1))
        for site in report["sites"]:
            if site["requests"]:
                self.assertIn(site["calls"] - site["requests"]["created"], (0, 1, 2))

    def both_have_a_header(self):
        """It is the first chunk. Asking the viewer would miss the earliest moments."""
        return [path.read_bytes()[68:70] for path in self.output.glob("*.state")] == [b"\1\0"] * 2

    @thorough
    def test_sigkill_at_random_moments(self):
        moments = random.Random(4)
        for run, level in enumerate([*LEVELS.values()] * int(os.environ.get("TEST_KILLS", "2"))):
            with self.subTest(run=run, level=level):
                shutil.rmtree(self.output, ignore_errors=True)
                self.launch("work", "until_go", MPIREQ_STACK_DEPTH="1", **level)
                self.wait_until(self.both_have_a_header, "the ranks to start")
                ranks = [{"pid": pid} for pid in job.descendants(self.job.pid)
                         if Path(f"/proc/{pid}/comm").read_text() == "work\n"]
                time.sleep(0.3 * moments.random() ** 2)
                self.check_counts(self.signal_ranks({"ranks": ranks}))


if __name__ == "__main__":
    job.main()
