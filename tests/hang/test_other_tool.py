"""Beside a tool that makes MPI calls of its own. TEST_TOOL names a real one, such as Darshan."""

import os

from hung import HangTest, findings
from support import job
from support.job import LIBRARY, TESTS, thorough


@thorough
class OtherTool(HangTest):
    def each_order(self):
        tool = os.environ.get("TEST_TOOL") or self.built(TESTS / "jobs/talking_tool.c", "-shared",
                                                         "-fPIC", name="tool.so")
        for number, preload in enumerate([f"{LIBRARY}:{tool}", f"{tool}:{LIBRARY}"]):
            self.output = self.folder / f"out{number}"
            yield preload

    def test_no_time_counts_twice(self):
        for preload in self.each_order():
            self.launch("work", "grows", preload=preload)
            self.release()
            report = self.view()
            self.assertEqual((report["findings"], report["notes"]), ([], []))
            for rank in report["ranks"]:
                self.assertLessEqual(rank["mpi_ns"], rank["profiled_ns"])

    def test_deadlock_with_a_rank_in_the_tools_own_call(self):
        for preload in self.each_order():
            self.launch("deadlocks", "finalized_peer", preload=preload)
            report = self.look_until(lambda report: findings(report, "deadlock"), "the deadlock")
            self.signal_ranks(report)
            self.assertEqual([(each["check"], each["ranks"]) for each in report["findings"]],
                             [("deadlock", [0, 1])])


if __name__ == "__main__":
    job.main()
