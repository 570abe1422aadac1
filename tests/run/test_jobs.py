"""mpireq-run with real jobs: the summary, the exit status, and jobs that are ended."""

import os
import signal
from pathlib import Path

from support.job import LIMIT, RUN, JobTest, launcher, main


class Jobs(JobTest):
    def setUp(self):
        super().setUp()
        self.ring = self.compile(Path(__file__).with_name("ring.c"))

    def ends(self):
        return [rank["end"] for rank in self.view()["ranks"]]

    def test_the_summary_is_on_standard_error_and_runs_do_not_mix(self):
        first = self.execute(self.tracked(self.ring, "leak"))
        self.assertEqual(first.stdout, "")
        self.assertIn("[leak]", first.stderr)
        earlier = {path: path.read_bytes() for path in self.output.glob("rank-*")}
        second = self.execute(self.tracked(self.ring, options=["--error-exitcode", "9"]))
        self.assertNotIn("[leak]", second.stderr)
        self.assertEqual({path: path.read_bytes() for path in earlier}, earlier)
        self.assertEqual(len(list(self.output.glob("rank-*.json"))), 4)
        self.assertIn("no rank reported", self.execute([RUN, "-o", self.output, "true"]).stderr)

    def test_error_exitcode(self):
        options = ["--quiet", "--error-exitcode", "9"]
        quiet = self.execute(self.tracked(self.ring, "leak", options=options), 9)
        self.assertNotIn("leak", quiet.stderr)
        self.execute([RUN, *options, *launcher(1), self.ring, "fail"], 3)

    def test_suppressions(self):
        command = self.tracked(self.ring, "leak",
                               options=["--error-exitcode", "9", "--suppressions", "known"])
        (self.folder / "known").write_text("# known\nleek:main\n")
        self.assertIn("leek", self.execute(command, 2).stderr)
        self.assertFalse(self.output.exists())
        (self.folder / "known").write_text("# known\nleak:main\n")
        self.execute(command, 0)

    def test_inside_the_launcher(self):
        result = self.execute([*launcher(2), RUN, "-o", "out", self.ring])
        self.assertNotIn("mpireq-run", result.stderr)
        self.assertEqual(self.ends(), ["finalized"] * 2)

    def test_a_script_that_changes_folder_and_drops_the_environment(self):
        script = ["sh", "-c", 'cd / && "$@"', "sh", *launcher(2)]
        self.execute([RUN, "-o", "out", *script, self.ring])
        self.assertEqual(self.ends(), ["finalized"] * 2)
        dropped = self.execute([RUN, *script, "env", "LD_PRELOAD=", self.ring])
        self.assertIn("'LD_PRELOAD=' keeps mpireq's variables from the ranks", dropped.stderr)

    def assert_ended_and_explained(self, process, ranks):
        errors = process.communicate(timeout=LIMIT)[1]
        self.assertEqual([pid for pid in ranks if Path(f"/proc/{pid}").exists()], [])
        self.assertEqual(list(self.folder.glob("*/*.state")), [])
        self.assertEqual(self.ends(), ["died"] * 2)
        self.assertIn("ring.c", errors)

    def test_ctrl_c(self):
        process = self.start(self.tracked(self.ring, "hang", options=["--state-dir", "live"]),
                             start_new_session=True)
        ranks = [int(process.stdout.readline()) for _ in range(2)]
        os.killpg(process.pid, signal.SIGINT)
        self.assert_ended_and_explained(process, ranks)

    def test_sigterm_with_a_script_between(self):
        process = self.start([RUN, "-o", "out", "sh", "-c", '"$@"; :', "sh", *launcher(2),
                              self.ring, "hang"])
        ranks = [int(process.stdout.readline()) for _ in range(2)]
        process.terminate()
        self.assert_ended_and_explained(process, ranks)
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_timeout(self):
        for seconds in 2, 10, 60:  # A loaded machine may not start the job in less.
            self.output = self.folder / f"out{seconds}"
            process = self.start(self.tracked(self.ring, "hang", options=["--timeout", seconds]))
            ranks = [process.stdout.readline().strip() for _ in range(2)]
            if all(rank.isdigit() for rank in ranks):
                break
            process.communicate(timeout=LIMIT)
        self.assert_ended_and_explained(process, ranks)
        self.assertEqual(process.returncode, 124)


if __name__ == "__main__":
    main()
