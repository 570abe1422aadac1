"""No deadlock, and no first rank to fail, unless that is known."""

import os
import signal

from hung import HangTest, findings, line_in, standing, stood
from support import job
from support.job import TESTS, marked_lines, once, thorough

CASES = TESTS / "cases"


class Blame(HangTest):
    def launch_case(self, name, ranks=2):
        self.job = self.start([*job.launcher(ranks), *self.inside(),
                               self.built(CASES / name, "-w")])
        self.ranks = ranks

    @thorough
    def test_thread_that_starts_during_init(self):
        self.launch_case("ok_thread_during_init.c")
        report = self.look_until(lambda report: stood(report, [0, 1], 2), "both ranks to wait")
        self.assertEqual(report["findings"], [])
        self.assertEqual(self.signal_ranks(report)["findings"], [])

    @once
    def test_program_with_the_name_of_ucxs_thread(self):
        program = self.built(CASES / "ok_thread_during_init.c", "-w", name="fuse")
        self.job, self.ranks = self.start([*job.launcher(2), *self.inside(), program]), 2
        report = self.look_until(lambda report: stood(report, [0, 1], 2), "both ranks to wait")
        self.assertEqual(report["findings"], [])

    @thorough
    def test_call_that_is_left_by_longjmp(self):
        self.launch_case("ok_longjmp.c")
        report = self.look_until(lambda report: stood(report, [1], 2), "rank 1 to wait")
        self.assertEqual(report["findings"], [])
        self.assertEqual([(place["ranks"], place["state"]) for place in standing(report)["places"]],
                         [([0], "outside"), ([1], "in_call")])

    def assert_only_deadlock(self, report):
        self.assertEqual([(each["check"], each["ranks"], line_in(each))
                          for each in report["findings"]],
                         [("deadlock", [0, 1], *marked_lines(CASES / "bug_deadlock_then_abort.c"))])

    @thorough
    def test_deadlock_outlasts_the_abort_of_another_rank(self):
        self.launch_case("bug_deadlock_then_abort.c", ranks=3)
        self.look_until(lambda report: True, "the ranks to start")
        self.assert_only_deadlock(self.final_report())

    def test_deadlock_outlasts_the_launcher(self):
        self.job = self.start(self.tracked(self.built(CASES / "bug_deadlock_then_abort.c")))
        self.ranks = 2
        report = self.look_until(lambda report: findings(report, "deadlock"), "the deadlock")
        self.job.kill()
        # Open MPI's ranks notice that they are alone, and abort.
        if job.OPEN_MPI:
            self.final_report()
        self.assert_only_deadlock(self.signal_ranks(report))

    @thorough
    def test_crash_within_mpi_is_not_laid_to_a_rank_outside(self):
        self.launch_case("bug_innocent_blamed.c")
        self.look_until(lambda report: True, "the ranks to start")
        self.assertEqual(standing(self.final_report())["failed_first"], [0])

    @once
    def test_crash_after_finalize_is_not_laid_to_a_rank_within_it(self):
        for run in range(8):
            self.output = self.folder / str(run)
            self.execute(self.tracked(self.built(job.TESTS / "safety/ends.c"),
                                      "crashes_when_finalized", ranks=3), status=None)
            self.assertEqual(standing(self.view())["failed_first"], [])

    @once
    def test_copies_prove_a_deadlock_but_tell_no_time_of_death(self):
        """As a viewer on another host has them."""
        self.launch("slow", "late_rank", ranks=3)
        report = self.look_until(lambda report: True, "the ranks to start")
        os.kill(report["ranks"][0]["pid"], signal.SIGSTOP)
        self.look_until(lambda report: report["ranks"][1]["elapsed_ns"] > 3e9, "time to pass")
        self.assertEqual(standing(self.signal_ranks(report))["failed_first"], [0])
        copied = self.view_copies()
        self.assertEqual(standing(copied)["failed_first"], [])
        self.assertIn("only a copy of the state", copied["notes"][0]["text"])

        self.output = self.folder / "deadlocked"
        self.launch_case("bug_deadlock_then_abort.c")
        self.look_until(lambda report: True, "the ranks to start")
        self.wait_until(lambda: self.view_copies()["findings"], "the copies to show it")
        self.assert_only_deadlock(self.view_copies())


if __name__ == "__main__":
    job.main()
