"""--compare."""

from made_runs import OTHER, SEND, RunsTest
from support.job import main
from viewer.reports import SECOND, Report


class Compare(RunsTest):
    def timed(self, seconds, leaks, **members):
        report = Report(**members)
        for line, time in seconds.items():
            for caller in ("first", "second"):
                report.site("MPI_Recv", self.stack(line, (caller, 1)), time_ns=time * SECOND // 2)
        for line in leaks:
            report.finding(site=report.site(stack=self.stack(line)))
        self.write(report)

    def test_after_a_rebuild_that_moved_and_edited_lines(self):
        self.source("recv(a);", "recv(b);", "recv(c);", "recv(d);", SEND, "MPI_Isend(c);")
        self.timed({1: 1, 2: 5, 3: 2, 4: 3}, [5, 6])
        before = self.output
        self.source("", "recv(b);", "recv(a);", "recv(c, 1);", OTHER, SEND)
        self.timed({2: 1, 3: 9, 4: 2}, [5, 6])
        comparison = self.view("--compare", before)["comparison"]
        self.assertEqual([(one["stack"][0]["source"], one["seconds_before"], one["seconds_after"])
                          for one in comparison["lines"]],
                         [("recv(a);", 1, 9), ("recv(b);", 5, 1), ("recv(d);", 3, 0),
                          ("recv(c, 1);", 2, 2)])
        self.assertEqual([[one["stack"][0]["source"] for one in comparison[key]]
                          for key in ("new_findings", "gone_findings")],
                         [[OTHER], ["MPI_Isend(c);"]])
        self.assertRegex(self.text("--compare", before),
                         r"(?s)\ACompared with r1: 1 new finding, 1 gone\n.*8.00 s slower")
        self.assertIsNone(self.view()["comparison"])

    def test_in_one_folder_it_takes_the_run_before(self):
        self.source("recv(a);")
        for number in (1, 2, 3):
            self.timed({1: number}, [], run=f"r{number}", job=f"j{number}",
                       start_unix_ns=number * SECOND)
        same = ("--compare", self.output)
        self.assertEqual(self.view(*same)["comparison"]["earlier_run"], "r2")
        self.assertEqual(self.view(*same, "--run=r2")["comparison"]["earlier_run"], "r1")
        self.assertIn("no earlier run", self.show(*same, "--run=r1", status=2).stderr)
        done = self.show("--compare", self.folder, "--fail-on=error", "--allow-incomplete",
                         status=2)
        self.assertRegex(done.stderr, "--compare: .*no report")


if __name__ == "__main__":
    main()
