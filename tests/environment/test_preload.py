"""A bare LD_PRELOAD: bad input costs one line, and never the job or an earlier run."""

import json

from support.job import LIBRARY, TESTS, JobTest, launcher, main, own_lines


class Preload(JobTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile(TESTS / "cases/ok_shared_handles.c")

    def lines(self, **variables):
        """What the tool said during a job that went as it does without it."""
        done = self.execute([*launcher(2), self.program], env={"LD_PRELOAD": LIBRARY, **variables})
        self.assertRegex(done.stdout, r"^([A-F-] ){6}distinct=\d of 6\n$")
        return own_lines(done.stderr)

    def test_runs_are_kept_apart(self):
        self.assertEqual(self.lines(), [])
        self.output, = self.folder.glob("mpireq-*")
        self.assertEqual(self.lines(MPIREQ_OUTPUT=self.output), [])
        reports = [json.loads(path.read_text()) for path in self.output.iterdir()]
        self.assertEqual((len(reports), len({report["job"] for report in reports})), (4, 2))
        self.assertEqual([rank["rank"] for rank in self.view()["ranks"]], [0, 1])

    def test_bad_variables_are_named_once(self):
        lines = self.lines(MPIREQ_OUTPUT=self.output, MPIREQ_OUTPT="x", MPIREQ_STALL="soon",
                           MPIREQ_STACK_DEPTH="0", MPIREQ_CHECK="Off")
        self.assertEqual(len(lines), 3, lines)
        for named in ("variable MPIREQ_OUTPT", "MPIREQ_STALL='soon'", "MPIREQ_STACK_DEPTH='0'"):
            self.assertEqual(sum(named in line for line in lines), 1, lines)
        self.assertEqual(len(self.view()["ranks"]), 2)

    def test_folder_that_cannot_be_written(self):
        blocked = self.program / "\x1b[31mreports"
        line, = self.lines(MPIREQ_OUTPUT=blocked)
        self.assertIn(f"{self.program}/?[31mreports: Not a directory", line)
        self.assertEqual(self.lines(MPIREQ_OUTPUT=blocked, MPIREQ_QUIET="YES"), [])


if __name__ == "__main__":
    main()
