"""--error-exitcode passes only a run that was seen whole."""

import shutil

from support import job
from support.job import BUILD, RUN, TESTS, VIEW, launcher
from support.preloaded import PreloadedTest

GATE = ["--error-exitcode", "9"]


class Run(PreloadedTest):
    def setUp(self):
        super().setUp()
        self.ring = self.built(TESTS / "run/ring.c")

    def assert_fails_closed(self, command, reason):
        done = self.execute([RUN, "-o", self.output, *GATE, *command], status=9)
        self.assertIn("does not pass", done.stderr)
        self.assertIn(reason, done.stderr)
        self.assertNotIn("error:", done.stderr)
        self.execute([RUN, "-o", self.output, *GATE, "--allow-incomplete", *command])
        self.execute([RUN, "-o", self.output, *command])

    def after_a_job(self, script):
        return ["sh", "-c", f'rm -f "$MPIREQ_OUTPUT"/rank-*; "$@"; cd "$MPIREQ_OUTPUT"; {script}',
                "sh", *launcher(2), self.ring]

    def test_no_rank(self):
        self.assert_fails_closed(["true"], "no rank was seen")

    def test_rank_without_the_library(self):
        self.assert_fails_closed([*launcher(1), self.ring, ":", "-n", "1", "env", "LD_PRELOAD=",
                                  self.ring], "rank 1 missing")

    def test_file_cut_short(self):
        self.assert_fails_closed(self.after_a_job("truncate -s 300 rank-1.*"), "1 file unreadable")

    def test_whole_job_unreadable_before_another(self):
        command = self.after_a_job('truncate -s 0 rank-*; sleep 0.1; "$@"')
        self.assert_fails_closed(command, "2 files unreadable")

    def test_unreadable_file_of_an_earlier_run(self):
        self.execute([RUN, "-o", self.output, *self.after_a_job("truncate -s 0 rank-*")])
        self.execute(self.tracked(self.ring, options=GATE))

    def test_viewer_crashes(self):
        (self.folder / "bin").mkdir()
        (self.folder / "lib").symlink_to(BUILD / "lib")
        run = shutil.copy(RUN, self.folder / "bin")
        viewer = self.folder / "bin/mpireq-view"
        viewer.write_text("#!/bin/sh\nulimit -c 0; kill -SEGV $$\n")
        viewer.chmod(0o700)
        for options in [], ["--allow-incomplete"]:
            done = self.execute([run, *GATE, *options, *launcher(2), self.ring], status=9)
            self.assertIn("failed with signal 11, so the run does not pass", done.stderr)
        self.execute([run, *launcher(2), self.ring])

    def test_a_failed_job_is_not_summed_up_as_no_findings(self):
        command = self.tracked(self.built(TESTS / "safety/ends.c"), "finalizes_and_fails", ranks=1,
                               options=GATE)
        at_once = self.execute(command, status=5).stderr
        for text in at_once, self.execute([VIEW, self.output]).stdout:
            self.assertIn("SUMMARY: the job failed, exit status 5", text)
            self.assertNotIn("no findings", text)
        self.assertEqual(self.view()["exit_status"], 5)


job.main()
