"""--fail-on passes only a complete run, and says what it did not look at."""

import os

from support import job
from viewer.reports import SECOND, Report, ReportTest


class Viewer(ReportTest):
    def gate(self, *options, status=0):
        return self.show("--fail-on", "warning", *options, status=status)

    def assert_fails_closed(self, reason):
        self.assertIn(reason, self.gate(status=1).stderr)
        self.gate("--allow-incomplete")
        self.assertEqual(self.view()["findings"], [])

    def test_whole_run_passes_in_silence(self):
        self.write(Report(0, 2), Report(1, 2))
        self.assertEqual(self.gate().stderr, "")

    def test_missing_rank(self):
        self.write(Report(0, 3))
        self.assert_fails_closed("ranks 1-2 missing")
        self.assertNotIn("no findings", self.text())
        self.gate("--rank", "0")

    def test_ranks_that_were_not_checked_to_their_end(self):
        for members, reason in ((dict(end="running"), "still running"),
                                (dict(end="died"), "ended before the check for leaks"),
                                (dict(incomplete=True), "only partly recorded")):
            self.write(Report(0, 2), Report(1, 2, **members))
            self.assert_fails_closed(f"rank 1 {reason}")

    def test_unreadable_file(self):
        self.write(Report())
        (self.output / "settings.json").write_text("{}")
        self.gate()
        broken = self.output / "rank-0.j2.json"
        broken.touch()
        self.assert_fails_closed("1 file unreadable")
        os.utime(broken, ns=(SECOND // 2,) * 2)
        self.gate()

    def test_nothing_at_all(self):
        self.output.mkdir()
        self.gate(status=2)
        self.gate("--allow-incomplete")

    def test_findings_fail_although_incomplete_is_allowed(self):
        self.write(Report(0, 2).finding())
        self.gate("--allow-incomplete", status=1)

    def test_newest_of_several_runs(self):
        self.write(Report().finding(), Report(run="r2", job="j2", start_unix_ns=2 * SECOND))
        self.assertIn("looked only at the newest run, r2; the folder has 1 other run",
                      self.gate().stderr)
        self.assertEqual(self.gate("--run", "r2").stderr, "")

    def test_an_older_run_does_not_stand_in_for_an_unreadable_one(self):
        self.write(Report(), Report(run="r2", job="j2", start_unix_ns=2 * SECOND))
        newest = self.output / "rank-0.j2.json"
        newest.write_text(newest.read_text()[:-20])
        self.assertIn("no readable report of its newest run, r2", self.gate(status=2).stderr)

    def test_other_runs_are_not_read(self):
        self.write(*(Report(rank, 2, job="0123456789", sites=7) for rank in range(2)),
                   Report(run="r2", job="j2", start_unix_ns=2 * SECOND))
        view = self.view()
        self.assertEqual((view["unreadable"], view["other_runs"]), ([], ["r1"]))


job.main()
