"""What the viewer makes of ranks that are outside MPI, poll, or have OpenMP threads."""

from hung import PROGRAMS, HangTest, findings, line_in, line_of, standing
from support import job
from support.job import TESTS, marked_lines, once

CASES = TESTS / "cases"


def lines(place):
    return [frame["line"] for frame in place["current_stack"]]


class Standing(HangTest):
    def program(self, source):
        return self.built(PROGRAMS / f"{source}.c", "-fopenmp", "-fno-optimize-sibling-calls")

    def timed_out(self, *command, ranks=2, seconds=4):
        """The summary that ends the job's log, and the report."""
        done = self.execute(self.tracked(*command, ranks=ranks, options=["--timeout", seconds]),
                            status=124)
        return done.stderr, self.view()

    def test_rank_in_a_loop(self):
        source = CASES / "bug_stuck_in_loop.c"
        (line,) = marked_lines(source)
        summary, report = self.timed_out(self.built(source))
        place, rank = standing(report)["places"][0], report["ranks"][1]
        self.assertEqual([place[key] for key in ("ranks", "state", "motion", "host", "pid")],
                         [[1], "outside", "moving", rank["host"], rank["pid"]])
        self.assertEqual(lines(place)[0], line)
        self.assertIn("rank 1 is outside MPI", standing(report)["unproven"])
        cause = f"rank 1 was running in converge at {source.name}:{line}"
        self.assertIn(cause, "".join(summary[summary.index("warning: "):].splitlines()[:3]))
        self.assertIn(cause, "".join(self.text().splitlines()[:4]))
        self.assertIn(f"rank 1 is process {rank['pid']} on {rank['host']}", summary)
        self.assertNotRegex(summary, r"it\s+works")

    @once
    def test_rank_that_waits_for_a_lock(self):
        _, report = self.timed_out(self.program("hybrid"), "lock_taken_twice", ranks=3)
        odd, others = standing(report)["places"]
        self.assertEqual((odd["ranks"], odd["motion"], others["ranks"]), ([2], "blocked", [0, 1]))
        self.assertIn(line_of("hybrid", "LOCK"), lines(odd))

    @once
    def test_rank_in_its_own_reduction(self):
        summary, _ = self.timed_out(self.program("hybrid"), "stuck_in_a_callback")
        self.assertRegex(summary, "called back, and running in endless_sum at .*hybrid.c:"
                         f"{line_of('hybrid', 'CALLBACK')}")

    def test_deadlock_beside_an_idle_openmp_pool(self):
        source = CASES / "bug_openmp_deadlock.c"
        _, report = self.timed_out(self.built(source, "-fopenmp"))
        (found,) = findings(report, "deadlock")
        self.assertEqual((found["severity"], found["ranks"], [line_in(found)]),
                         ("error", [0, 1], marked_lines(source)))
        self.assertEqual(len(standing(report)["places"]), 1)

    @once
    def test_deadlock_beside_ucxs_thread(self):
        _, report = self.timed_out(self.program("ucx_thread"))
        (found,) = findings(report, "deadlock")
        self.assertEqual((found["severity"], found["ranks"]), ("error", [0, 1]))
        self.assertEqual(len(standing(report)["places"]), 1)

    def test_ranks_that_only_poll(self):
        _, report = self.timed_out(self.program("hybrid"), "both_poll")
        (found,) = findings(report, "deadlock")
        self.assertEqual((found["severity"], found["ranks"], line_in(found)),
                         ("warning", [0, 1], line_of("hybrid", "POLL")))
        self.assertRegex(found["message"], "^likely deadlock: ranks 0-1 wait for each other")
        result = standing(report)
        self.assertEqual((result["deadlocked"], result["likely_deadlocked"]), ([], [0, 1]))
        self.assertIn("ranks 0-1 poll in a loop", result["unproven"])

    def test_the_finding_says_which_rank_is_at_which_call(self):
        _, report = self.timed_out(self.program("hybrid"), "probe_with_another_tag")
        (found,) = findings(report, "deadlock")
        self.assertIn("rank 1 expects tag 6 from rank 0, which sent tag 5", found["message"])
        details = "\n".join(found["details"])
        for words, mark in ("1 polls with MPI_Iprobe", "PROBE"), ("0 is at MPI_Barrier", "BARRIER"):
            self.assertRegex(details, rf"rank {words} in \w+ at hybrid.c:{line_of('hybrid', mark)}")

    def only_slow(self, case, reason, ranks=2):
        """Once every rank has stalled, stacks have been taken, and polls count as long."""
        def has_stalled(report):
            places = standing(report)["places"]
            return (all(place["current_stack"] for place in places)
                    and any(place["idle_ns"] > 2.5e9 for place in places))

        self.launch("hybrid", case, ranks, MPIREQ_STALL=1)
        report = self.look_until(has_stalled, "the stacks")
        self.assertEqual(findings(report, "deadlock"), [])
        self.assertRegex(standing(report)["unproven"], reason)
        self.release()

    @once
    def test_polling_for_a_slow_rank(self):
        """The reason depends on which of its two requests rank 0 tested last."""
        self.only_slow("polls_for_a_slow_rank_too", "rank 0 polls|rank 2 is outside MPI", ranks=3)

    @once
    def test_computing_between_polls(self):
        summary, report = self.timed_out(self.program("hybrid"), "computes_between_polls")
        self.assertEqual(findings(report, "deadlock"), [])
        self.assertIn("between polls, running in compute", summary)

    def test_one_thread_of_a_team_at_work(self):
        self.only_slow("threads_one_of_a_team_at_work", "other threads that may call MPI")

    @once
    def test_task_at_work(self):
        self.only_slow("threads_task_at_work", "other threads that may call MPI")


if __name__ == "__main__":
    job.main()
