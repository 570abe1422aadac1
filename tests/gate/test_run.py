"""--error-exitcode passes only a run that was completely recorded."""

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

    def test_no_rank_after_a_good_run_in_the_folder(self):
        gate = [VIEW, "--fail-on", "error", self.output]
        self.execute(self.tracked(self.ring))
        self.execute([RUN, "-o", self.output, "true"])
        self.assertIn("no rank reported in the later run", self.execute(gate, status=1).stderr)
        self.execute(self.tracked(self.ring))
        self.execute(gate)

    def test_run_within_the_command(self):
        leak = self.built(TESTS / "cases/bug_handle_overwritten.c")
        for folder in [], ["-o", "inner"]:
            for program, status in (self.ring, 0), (leak, 9):
                done = self.execute([RUN, *GATE, "sh", "-c", f'{self.ring} && "$@"', "sh", RUN,
                                     *folder, *launcher(2), program], status=status)
                self.assertEqual("the command's own run" in done.stderr, status != 0)

    def test_summary_that_cannot_be_printed(self):
        self.execute(["sh", "-c", '"$@" 2>/dev/full', "sh", *self.tracked(self.ring, options=GATE)])

    def test_many_warnings_hide_no_error(self):
        program = self.built(TESTS / "safety/surprises.c", "-fno-optimize-sibling-calls")
        done = self.execute(self.tracked(program, "many_warnings", ranks=1,
                                         options=[*GATE, "--check"]), status=9,
                            env={"MPIREQ_WATCHPOINTS": 0})
        self.assertIn("the limit of 2000 different warnings was reached", done.stderr)
        self.assertIn("[buffer-modified]", done.stderr)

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

    def test_a_missing_or_broken_viewer_stops_no_job_and_passes_none(self):
        (self.folder / "bin").mkdir()
        (self.folder / "lib").symlink_to(BUILD / "lib")
        run = [shutil.copy(RUN, self.folder / "bin"), "--suppressions", "/dev/null"]
        viewer = self.folder / "bin/mpireq-view"
        for script in None, "exit 0", "exit 1", f'[ "$2" != start ] && exec "{VIEW}" "$@"':
            if script:
                viewer.write_text(f"#!/bin/sh\n{script}\n")
                viewer.chmod(0o700)
            with self.subTest(script):
                done = self.execute([*run, *GATE, "--allow-incomplete", "echo", "ran"], status=9)
                self.assertEqual(done.stdout, "ran\n")
                self.assertIn("so the run does not pass", done.stderr)
                self.execute([*run, *GATE, "sh", "-c", "exit 5"], status=5)
                self.execute([*run, "true"])

    def test_the_verdict_does_not_depend_on_standard_error(self):
        for redirection in "2>/dev/full", "2>&-":
            for argument, status in ("leak", 9), ("", 0):
                self.execute(["sh", "-c", f'exec "$@" {redirection}', "sh", RUN, *GATE,
                              "sh", "-c", 'exec "$@" 2>/dev/null', "sh", *launcher(2), self.ring,
                              argument], status=status)

    def test_a_failed_job_is_not_summed_up_as_no_findings(self):
        command = self.tracked(self.built(TESTS / "safety/ends.c"), "finalizes_and_fails", ranks=1,
                               options=GATE)
        at_once = self.execute(command, status=5).stderr
        for text in at_once, self.execute([VIEW, self.output]).stdout:
            self.assertIn("SUMMARY: the job failed, exit status 5", text)
            self.assertNotIn("no findings", text)
        self.assertEqual(self.view()["exit_status"], 5)


job.main()
