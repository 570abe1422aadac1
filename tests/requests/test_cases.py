"""The programs in tests/cases, which are modelled on reported faults, and the checks that speak
while a job runs."""

import json
import subprocess
from pathlib import Path

from support.job import MPI, TESTS, VIEW, JobTest, kill_tree, main, marked_lines

CASES = TESTS / "cases"
ENDLESS = Path(__file__).parent / "programs/endless.c"


def summary(run):
    return [(finding["check"], finding["severity"], finding["stack"][0]["line"])
            for finding in run["findings"]]


class Cases(JobTest):
    def test_overwritten_handle(self):
        source = CASES / "bug_handle_overwritten.c"
        self.execute(self.tracked(self.compile(source)))
        run = self.view()
        self.assertEqual(summary(run), [("leak", "error", marked_lines(source)[0])])
        self.assertEqual((run["findings"][0]["count"], run["findings"][0]["ranks"]), (99, [0]))
        self.assertEqual(run["ranks"][0]["requests"]["by_kind"], {"isend": 100})
        self.assertEqual([path.suffix for path in self.output.glob("rank-*")], [".json"] * 2)

    def assert_correct(self, name, counts):
        source = CASES / name
        program = self.compile(source)
        keys = ("created", "started", "completed", "freed", "live")
        for options in [], ["--check"]:
            with self.subTest(options=options):
                self.output = self.folder / "".join(["out", *options])
                self.execute(self.tracked(program, options=options))
                run = self.view()
                # Where polling an idle array took a whole second, the warning is right.
                slow = any(rank["elapsed_ns"] >= 1e9 for rank in run["ranks"])
                polls = marked_lines(source, "MPI_Testany") if slow else []
                self.assertLessEqual(set(summary(run)),
                                     {("null-spin", "warning", line) for line in polls})
                self.assertEqual(run["notes"], [])
                self.assertEqual([tuple(rank["requests"][key] for key in keys)
                                  for rank in run["ranks"]], counts)

    def test_null_and_inactive_handles(self):
        self.assert_correct("ok_null_and_ignore.c", [(3, 0, 2, 1, 0)] * 2)

    def test_shared_handles(self):
        self.assert_correct("ok_shared_handles.c", [(6, 0, 6, 0, 0)] * 2)

    def test_requests_of_each_kind_that_complete_at_once(self):
        self.assert_correct("ok_proc_null_collectives.c", [(24, 0, 24, 0, 0)] * 2)

    def test_stacks_past_the_limit_are_folded(self):
        self.execute(self.tracked(self.compile(CASES / "grow_stacks.c"), 12_000, ranks=1))
        run = self.view()
        self.assertLessEqual(len(run["sites"]), 16_100)
        self.assertEqual((run["findings"], run["ranks"][0]["requests"]["completed"]), ([], 12_000))
        self.assertEqual(sum(site["calls"] for site in run["sites"]), 24_001)
        self.assertIn("folded by their innermost frames", run["notes"][0]["text"])

    def test_start_swaps_the_handle(self):
        self.assert_correct("ok_start_swaps_handle.c", [(1, 4, 4, 1, 0), (0, 0, 0, 0, 0)])


class WhileRunning(JobTest):
    def spin_until(self, source, severity, ranks):
        """Kills the job once its state shows the spin. Returns the findings, and what it said."""
        log = self.folder / "log"
        with log.open("w") as stream:
            job = self.start(self.tracked(self.compile(source), ranks=ranks), stderr=stream,
                             stdout=subprocess.DEVNULL)

        def seen():
            shown = self.execute([VIEW, "--format", "json", self.output], status=None)
            findings = json.loads(shown.stdout)["findings"] if shown.returncode == 0 else []
            return any((finding["check"], finding["severity"]) == ("null-spin", severity)
                       for finding in findings)

        self.wait_until(lambda: "[null-spin]" in log.read_text(), "the line about the spin")
        self.wait_until(seen, f"a null-spin {severity}")
        said = log.read_text()
        kill_tree(job)
        self.wait_until(lambda: self.view()["ranks"][0]["end"] == "died", "the rank's death")
        return summary(self.view()), said

    def test_wait_any_spin(self):
        source = CASES / "bug_waitany_null_spin.c"
        findings, said = self.spin_until(source, "error", ranks=2)
        self.assertEqual(findings, [("null-spin", "error", marked_lines(source)[0])])
        self.assertEqual(said.count("[null-spin]"), 1)
        self.assertIn("mpireq: rank 0: MPI_Waitany keeps returning MPI_UNDEFINED", said)

    def test_hand_made_spin(self):
        findings, _ = self.spin_until(ENDLESS, "warning", ranks=1)
        self.assertEqual(findings, [("null-spin", "warning", marked_lines(ENDLESS, "BY HAND")[0])])

    def test_growth(self):
        program = self.compile(ENDLESS)
        line = marked_lines(ENDLESS, "PILE")[0]
        # Open MPI 5 and the standard ABI would only repeat the largest, slowly.
        most = 2_000_000 if MPI.startswith(("mpich-4", "openmpi-4")) else 300_000
        for count, completed, findings in (
                (99_999, 99_999, []), (most, most, []),
                (100_010, 10, [("leak", "error", line), ("growth", "warning", line)])):
            with self.subTest(count=count):
                self.output = self.folder / str(count)
                said = self.execute(self.tracked(program, count, completed, ranks=1)).stderr
                self.assertEqual(said.count("100000 requests are live, 100% from MPI_Irecv"),
                                 count >= 100_000)
                run = self.view()
                self.assertEqual(summary(run), findings)
                requests = run["ranks"][0]["requests"]
                self.assertEqual((requests["peak_live"], requests["live"]),
                                 (count, count - completed))


if __name__ == "__main__":
    main()
