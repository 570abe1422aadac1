"""Jobs with a planted cause of waiting, whose size is known."""

import re

from slowness.traces import skew_clock
from support.job import MPI, TESTS, VIEW, main, marked_lines, once
from support.preloaded import PreloadedTest

PLANTED = TESTS / "slowness/planted.c"
DELAYS = 2 * 0.3  # seconds, for each rank that waits


def line(scenario, role):
    number, = [number for number, text in enumerate(PLANTED.read_text().splitlines(), 1)
               if re.search(rf"/\* {scenario}: .*\b{role}\b", text)]
    return number


class Causes(PreloadedTest):
    def run_job(self, scenario, ranks=2, options=("--trace", "-q")):
        program = self.built(PLANTED, "-fno-optimize-sibling-calls", "-fno-crossjumping")
        self.printed = self.execute(self.tracked(program, scenario, ranks=ranks,
                                                 options=options)).stdout
        return self.view()

    def summary(self):
        return " ".join(self.execute([VIEW, self.output]).stdout.split())

    def assert_near(self, seconds, expected):
        self.assertAlmostEqual(seconds, expected, delta=0.15 * expected)

    def assert_cause(self, view, scenario, kind, waiting, causing, seconds):
        wait = view["waits"][0]
        self.assertEqual((wait["cause"], wait["ranks"], wait["stack"][0]["line"]),
                         (kind, waiting, line(scenario, "wait")))
        cause = wait["caused_by"][0]
        self.assertEqual((cause["ranks"], cause["from"][0]["line"], cause["to"][0]["line"]),
                         (causing, line(scenario, "from"), line(scenario, "to")))
        self.assert_near(wait["seconds"], seconds)
        self.assert_near(cause["seconds"], seconds)
        self.assertEqual(view["causes"][0]["ranks"], causing)
        if not any("perf events" in note["text"] for note in view["notes"]):
            self.assertIn(("planted.c", line(scenario, "hot")),
                          [(each["file"].split("/")[-1], each["line"])
                           for each in cause["hot_stack"]])

    def test_slow_rank(self):
        view = self.run_job("slow_rank")
        self.assert_cause(view, "slow_rank", "collective", [0], [1], DELAYS)
        self.assertRegex(self.summary(), (
            r"Waiting \d+% of the run is waiting\. \d+% is caused by rank 1, .*between the calls "
            rf"at \S*planted.c:{line('slow_rank', 'from')} and "
            rf"\S*planted.c:{line('slow_rank', 'to')}\. "))

    def test_pipeline(self):
        self.assert_cause(self.run_job("pipeline", 3), "pipeline", "late-sender", [1, 2], [0],
                          2 * DELAYS)

    def test_late_receiver(self):
        if MPI.endswith("intel"):
            self.skipTest("it buffers the message, so the sender does not wait")
        self.assert_cause(self.run_job("late_receiver"), "late_receiver", "late-receiver", [0],
                          [1], DELAYS)

    def test_the_late_neighbours_request_gets_the_whole_wait(self):
        view = self.run_job("late_neighbour", 3)
        self.assert_cause(view, "late_neighbour", "late-sender", [0], [2], DELAYS)
        self.assertEqual(view["waits"][0]["posted"]["stack"][0]["line"],
                         line("late_neighbour", "posted"))

    @once
    def test_imbalance_that_moves(self):
        view = self.run_job("moving")
        self.assert_cause(view, "moving", "collective", [0, 1], [0, 1], DELAYS)
        self.assertGreater(view["efficiency"]["load_balance"], 0.85)

    @once
    def test_pure_transfer(self):
        view = self.run_job("transfer")
        at_the_call = [each for each in view["waits"]
                       if each["stack"][0]["line"] == line("transfer", "wait")]
        self.assertEqual(view["waits"][0], at_the_call[0])
        self.assertEqual((at_the_call[0]["cause"], at_the_call[0]["caused_by"]), ("transfer", []))
        self.assert_near(sum(each["seconds"] for each in at_the_call),
                         sum(map(float, self.printed.split())))

    @once
    def test_nothing_is_blamed_in_a_balanced_job(self):
        view = self.run_job("balanced")
        self.assertIn("No one stretch of work is to blame", self.summary())
        self.assertIn("Late rank none", self.summary())
        self.assertGreater(view["efficiency"]["parallel"], 0.85)

    @once
    def test_the_default_level_puts_imbalance_on_the_work(self):
        view = self.run_job("slow_rank", options=["-q"])
        self.assertEqual(view["waits"], [])
        stretch = view["stretches"][0]
        self.assertEqual(
            (stretch["slowest_rank"], stretch["from"][0]["line"], stretch["to"][0]["line"]),
            (1, line("slow_rank", "from"), line("slow_rank", "to")))
        self.assert_near(stretch["slowest_seconds"], DELAYS + 0.2)
        self.assert_near(stretch["seconds"], DELAYS + 0.4)
        efficiency = view["efficiency"]
        self.assert_near(efficiency["load_balance"], (0.24 + 0.84) / 2 / 0.84)
        self.assertAlmostEqual(efficiency["parallel"],
                               efficiency["load_balance"] * efficiency["communication"], 4)
        self.assertRegex(self.summary(), r"Late rank rank 1: .*; it works \d+ ms longer between")

    @once
    def test_equal_work_in_different_roles_is_not_blamed(self):
        self.run_job("roles", options=["-q"])
        self.assertRegex(self.summary(), r"it works \d+ ms longer between the calls at \S+ and "
                                         rf"\S*planted.c:{line('roles', 'to')} ")

    @once
    def test_stretches_after_a_callback_and_a_pause(self):
        view = self.run_job("paused_and_nested", options=["-q"])
        seconds = {each["to"][0]["line"]: each["seconds"] for each in view["stretches"]}
        for role in "after_callback", "after_pause":
            self.assert_near(seconds[line("paused_and_nested", role)], DELAYS)

    @once
    def test_a_wrong_clock_does_not_move_the_blame(self):
        self.run_job("pipeline", 3)
        skew_clock(self.output, 1, -700_000_000, 0.001, "other")
        self.assert_cause(self.view(), "pipeline", "late-sender", [1, 2], [0], 2 * DELAYS)

    @once
    def test_case(self):
        source = TESTS / "cases/slow_one_rank.c"
        self.execute(self.tracked(self.built(source), options=["--trace"]))
        view = self.view()
        cause = view["causes"][0]
        self.assertEqual((view["waits"][0]["cause"], cause["ranks"]), ("collective", [1]))
        if not any("perf events" in note["text"] for note in view["notes"]):
            self.assertIn(marked_lines(source)[0], [each["line"] for each in cause["hot_stack"]])


main()
