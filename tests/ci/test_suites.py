"""--all-runs, and the tests that a finding names."""

from made_runs import OTHER, SEND, RunsTest
from support.job import RUN, main


class Suites(RunsTest):
    def setUp(self):
        super().setUp()
        self.source(SEND, OTHER, "first();", "second();")

    def test_a_finding_stands_once(self):
        self.leaks(self.stack(1, ("first", 3)), run="a", name="one", severity="warning")
        self.leaks(self.stack(1, ("second", 4)), 2, run="b", name="two")
        self.output = self.output / "deeper"
        self.leaks(self.stack(1, ("first", 3)), run="c", program="/bin/three")
        self.leaks(run="d", name="clean")
        self.output = self.root
        (self.root / "out/other.json").write_text("{}")
        suite = self.view("--all-runs")
        self.assertEqual(sorted((one["tests"], one["severity"], len(one["other_stacks"]))
                                for one in suite["findings"]),
                         [(["one", "three", "two"], "error", 1), (["two"], "error", 0)])
        text = self.show("--all-runs", "--fail-on", "error", status=1).stdout
        self.assertRegex(text, "(?s)4 runs, 3 with findings.*in 3 tests: one, three, two\n"
                               ".*SUMMARY: 2 errors\n")
        self.show("--all-runs", "-o", self.folder / "known.json")
        self.show("--all-runs", "--fail-on=warning", "--baseline", self.folder / "known.json")

    def test_any_incomplete_run_fails_the_gate(self):
        self.leaks(run="z", start_unix_ns=10**18)
        gate = ("--all-runs", "--fail-on", "error")
        self.show(*gate)
        self.leaks(run="a", name="half", size=2)
        (self.output / "rank-0.cut.json").write_text("{")
        (self.output / ".none.started").touch()
        self.assertIn("rank 1 of half missing; 1 file unreadable; no rank reported in the run none",
                      self.show(*gate, status=1).stderr)
        self.show(*gate, "--allow-incomplete")

    def test_bad_use(self):
        self.assertIn("No such file", self.show("--all-runs", status=2).stderr)
        self.output.mkdir()
        self.assertIn("no readable report", self.show("--all-runs", status=2).stderr)
        self.assertIn("excludes", self.show("--all-runs", "--run=a", status=2).stderr)

    def test_a_finding_in_pytest_names_its_test(self):
        self.leaks(self.stack(1, ("test_edges", 3), ("pytest_pyfunc_call", 4)))
        self.assertIn("in the test halo.c::test_edges\n", self.text())

    def test_a_run_that_pytest_starts_is_named_after_the_test(self):
        test = {"PYTEST_CURRENT_TEST": "a.py::test_b[c d] (call)"}
        for options, name in ([], "a.py::test_b[c d]"), (["--name", "mine"], "mine"):
            done = self.execute([RUN, "-q", *options, "printenv", "MPIREQ_NAME"], env=test)
            self.assertEqual(done.stdout, name + "\n")


if __name__ == "__main__":
    main()
