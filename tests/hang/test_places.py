"""How stacks group the ranks, and why a hang is not proven, on written reports."""

import random

from model import Operation, World
from support.job import main
from viewer.reports import SECOND, ReportTest

MAIN = ("main", "app.c", 90)


def reports_of(*programs):
    world = World([[Operation(*call) for call in program] for program in programs])
    world.run(random.Random(0), work_ends=False)
    return [world.report(rank, "j1") for rank in range(len(programs))]


def head_to_head():
    return reports_of([("Recv", 1, 5)], [("Recv", 0, 5)])


def add_stack(report, motion, *frames, thread=None, current=True):
    first = len(report["frames"])
    report["frames"] += [dict(function=name, file=file, line=line) for name, file, line in frames]
    report.setdefault("stacks", []).append(dict(
        id=thread or report["pid"], motion=motion, current=current,
        stack=list(range(first, len(report["frames"])))))


class Places(ReportTest):
    def standing(self, *reports):
        self.write(*reports)
        return self.view()["jobs"][0]["standing"]

    def waiting_for_all(self, size):
        """Rank 0 waits for any other, and those are outside MPI."""
        reports = reports_of([("Recv", -1, 5)], *[[("Recv", 0, 5)]] * (size - 1))
        for report in reports[1:]:
            report.update(host=f"node{report['rank'] // 64}", peers=[],
                          threads=[dict(id=report["pid"], state="outside")])
        return reports

    def test_many_ranks_are_a_few_lines_with_the_odd_one_first(self):
        reports = self.waiting_for_all(2000)
        for report in reports[1:]:
            if report["rank"] == 1234:
                add_stack(report, "blocked", ("save", "io.c", 7), MAIN)
            else:
                add_stack(report, "moving", ("relax", "solve.c", 20 + report["rank"] % 9), MAIN)
        odd, rest, waiting = self.standing(*reports)["places"]
        self.assertEqual([odd[key] for key in ("ranks", "motion", "host", "pid")],
                         [[1234], "blocked", "node19", 1334])
        self.assertEqual([frame["line"] for frame in odd["current_stack"]], [7, 90])
        self.assertEqual((len(rest["ranks"]), rest["motion"], rest["pid"]), (1998, "moving", 101))
        self.assertEqual(waiting["ranks"], [0])
        text = self.text("--brief")
        self.assertLess(len(text.splitlines()), 35)
        self.assertIn("rank 1234: outside MPI, blocked in save at io.c:7", text)
        self.assertIn("rank 1234 is process 1334 on node19", text)

    def test_one_function_from_two_callers_is_two_places(self):
        reports = self.waiting_for_all(3)
        add_stack(reports[1], "moving", ("relax", "solve.c", 20), ("main", "app.c", 80))
        add_stack(reports[2], "moving", ("relax", "solve.c", 20), MAIN)
        self.assertEqual([place["ranks"] for place in self.standing(*reports)["places"]],
                         [[1], [2], [0]])

    def test_a_stack_from_before_the_last_call_is_not_shown(self):
        reports = self.waiting_for_all(2)
        add_stack(reports[1], "moving", ("relax", "solve.c", 20), current=False)
        standing = self.standing(*reports)
        self.assertEqual((standing["places"][0]["current_stack"], standing["cause"]), ([], ""))

    def test_the_thread_that_runs_comes_before_those_that_wait_for_it(self):
        reports = self.waiting_for_all(2)
        add_stack(reports[1], "blocked", ("join", "app.c", 50), MAIN)
        add_stack(reports[1], "blocked", ("pool", "/usr/include/blas.h", 5), thread=7)
        add_stack(reports[1], "parked", ("team", "app.c", 30), thread=8)
        add_stack(reports[1], "moving", ("relax", "solve.c", 20), thread=9)
        standing = self.standing(*reports)
        self.assertEqual([(place["thread"], place["role"]) for place in standing["places"]],
                         [(9, "holds_up"), (101, "holds_up"), (1, "waiting"), (7, "none")])
        self.assertEqual(standing["cause"],
                         "rank 1 was running in relax at solve.c:20 (the first of 2 places)")

    def test_only_threads_that_are_still_parked_allow_a_proof(self):
        for motion, current, deadlocked in (("parked", True, [0, 1]), ("parked", False, []),
                                            ("blocked", True, []), ("moving", True, [])):
            with self.subTest(motion=motion, current=current):
                first, second = head_to_head()
                second.update(thread_level="multiple", program_threads=3)
                add_stack(second, "parked", MAIN, thread=7)
                add_stack(second, motion, MAIN, thread=8, current=current)
                self.assertEqual(self.standing(first, second)["deadlocked"], deadlocked)

    def test_each_doubt_is_named(self):
        self.assertEqual(self.standing(*head_to_head())["unproven"], "")
        self.output = self.folder / "missing"
        self.assertIn("rank 1 has no readable file", self.standing(head_to_head()[0])["unproven"])
        blocked = head_to_head()[1]["threads"][0]
        for doubt, words in (
                (dict(incomplete=True), "rank 1 is only partly recorded"),
                (dict(thread_level="multiple", program_threads=2), "rank 1 has other threads"),
                (dict(threads=[dict(id=1, state="outside")]), "rank 1 is outside MPI"),
                (dict(threads=[{**blocked, "state": "polling"}]), "rank 1 polls in a loop"),
                (dict(threads=[{**blocked, "idle_ns": SECOND // 2}]), "rank 1 was not in one")):
            with self.subTest(words):
                first, second = head_to_head()
                self.assertIn(words, self.standing(first, {**second, **doubt})["unproven"])

    def test_the_reason_is_at_the_end_of_a_chain_of_waits(self):
        reports = reports_of([("Recv", 1, 5)], [("Recv", 2, 5)], [("Recv", 0, 5)])
        reports[2]["threads"] = [dict(id=1, state="outside")]
        self.assertIn("rank 2 is outside MPI", self.standing(*reports)["unproven"])


if __name__ == "__main__":
    main()
