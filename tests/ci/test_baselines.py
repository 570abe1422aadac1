"""Fingerprints, --baseline, and the suppressions that match one frame or one finding."""

import json

from made_runs import OTHER, SEND, RunsTest
from support.job import RUN, main


class Baselines(RunsTest):
    def setUp(self):
        super().setUp()
        self.baseline = self.folder / "baseline.json"
        self.source(SEND, "exchange(1);", "step();")
        self.leaks(self.stack(1, ("step", 2), ("main", 3)))
        self.show("-o", self.baseline)
        self.known = ("--baseline", self.baseline)

    def test_a_moved_finding_keeps_its_fingerprint(self):
        (before,) = self.view()["findings"]
        # Users keep these in their files.
        self.assertEqual(before["fingerprint"], "bc83b151d36943a9")
        self.source("", "\t" + SEND, "exchange( 1 );", "step();")
        self.leaks(self.stack(2, ("step", 3), ("main", 4)))
        self.assertEqual(self.view()["findings"][0]["fingerprint"], before["fingerprint"])
        self.assertIn("baseline: 1 known finding not shown; 0 of",
                      self.text(*self.known, "--fail-on", "warning"))

    def test_a_second_bug_in_the_function_is_new(self):
        for lines, new in [((OTHER, SEND), 1), ((SEND, OTHER), 2), ((SEND, SEND), 2)]:
            with self.subTest(lines):
                self.source(*lines, "exchange(1);", "step();")
                self.leaks(*(self.stack(line, ("step", 3), ("main", 4)) for line in (1, 2)))
                self.assertEqual(self.lines(*self.known), [new])
                self.assertEqual(len({one["fingerprint"] for one in self.view()["findings"]}), 2)
                self.show(*self.known, "--fail-on", "error", status=1)

    def test_callers(self):
        for callers, is_new in [([("main", 3)], False), ([("step", 3), ("main", 3)], False),
                                ([("setup", 2), ("main", 3)], True)]:
            with self.subTest(callers):
                self.leaks(self.stack(1, *callers))
                self.assertEqual(self.lines(*self.known), [1] * is_new)

    def test_a_bug_in_the_place_of_a_fixed_one_is_new(self):
        self.source(OTHER, "exchange(1);", "step();")
        self.leaks(self.stack(1, ("step", 2), ("main", 3)))
        self.assertEqual(self.view(*self.known)["baseline"], dict(known=0, absent=1))

    def test_a_warning_that_became_an_error_is_new(self):
        self.baseline.write_text(self.baseline.read_text().replace('"error"', '"warning"'))
        self.assertEqual(self.lines(*self.known), [1])

    def test_as_other_releases_and_editors_save_it(self):
        report = json.loads(self.baseline.read_text())
        for key in ("fingerprint", "tests", "other_stacks"):
            del report["findings"][0][key]
        text = "\ufeff" + json.dumps(report, indent=1).replace("\n", "\r\n")
        self.baseline.write_bytes(text.encode())
        self.assertEqual(self.lines(*self.known), [])

    def test_a_bad_baseline_never_passes(self):
        whole = self.baseline.read_text()
        for content, cause in [
                (whole[:-20], "truncated"), ("", "empty"), ("[]", "not a report"),
                ((self.output / "rank-0.jr1.json").read_text(), "not a report"),
                ('{"format": 1, "jobs": []}', "findings is missing"),
                ('{"format": 2, "jobs": []}', "newer format"), (None, "No such file")]:
            with self.subTest(cause):
                self.baseline.unlink()
                if content is not None:
                    self.baseline.write_text(content)
                done = self.show(*self.known, "--fail-on=error", "--allow-incomplete", status=2)
                self.assertRegex(done.stderr, f"baseline.json: .*{cause}")
        self.assertEqual(self.execute([RUN, *self.known, "echo", "ran"], status=2).stdout, "")

    def test_it_is_not_overwritten_by_what_it_leaves(self):
        self.assertIn("renew", self.show(*self.known, "-o", self.baseline, status=2).stderr)
        self.assertEqual(self.lines(*self.known), [])

    def test_a_printed_suppression_hides_no_new_bug(self):
        file = self.folder / "known.supp"
        self.show("--print-suppressions", "-o", file)
        self.source(OTHER, SEND, "exchange(1);", "step();")
        self.leaks(*(self.stack(line, ("step", 3), ("main", 4)) for line in (1, 2)))
        self.assertEqual(self.lines("--suppressions", file), [1])

    def test_the_top_frame_and_unused_lines(self):
        file = self.folder / "known.supp"
        file.write_text("leak/top:step\nleak/top:exchange\nleak:step\n")
        text = self.text("--suppressions", file)
        self.assertIn("by leak/top:exchange\n", text)
        self.assertEqual([line for line in text.splitlines() if "unused" in line],
                         ["unused suppression: leak/top:step matched nothing"])
        file.write_text("leak/tip:step\n")
        self.assertRegex(self.show("--suppressions", file, status=2).stderr, ":1: .*/top.*/tip")


if __name__ == "__main__":
    main()
