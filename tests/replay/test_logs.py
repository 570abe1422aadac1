"""The event log is small, outlasts a kill and a full disk, and may lack parts."""

import json
import random

from support.job import RUN, TESTS, launcher, main
from support.preloaded import PreloadedTest


class Logs(PreloadedTest):
    def program(self):
        return self.built(TESTS / "replay/correct.c", "-w")

    def logged(self, scenario, *options, ranks=1, status=0):
        self.execute(self.tracked(self.program(), scenario, ranks=ranks, options=options), status)
        return self.view()

    def notes(self):
        return " ".join(note["text"] for note in self.view()["notes"])

    def test_an_event_takes_at_most_32_bytes(self):
        log = self.logged("long_run", "--check")["jobs"][0]["event_log"]
        self.assertEqual((log["events"], log["coverage"]), (300_001, 1))
        (path,) = self.output.glob("*.events")
        self.assertEqual(path.stat().st_size, log["bytes"])
        self.assertLessEqual(log["bytes"], 32 * log["events"])

    def test_the_last_event_before_a_kill_is_there(self):
        view = self.logged("killed_after_a_fault", "--check", status=None)
        self.assertEqual([each["check"] for each in view["findings"]], ["type-mismatch"])
        self.assertEqual((view["ranks"][0]["end"], view["jobs"][0]["event_log"]["events"]),
                         ("died", 300_001))

    def test_a_disk_that_fills_up(self):
        if self.execute(["unshare", "--mount", "true"], status=None).returncode != 0:
            self.missing("the right to mount file systems")
        script = 'mkdir disk; mount -t tmpfs -o size="$0" none disk; "$@"; cp -r disk out'
        for size in "1300k", "600k":
            done = self.execute(["unshare", "--mount", "sh", "-ec", f"rm -rf disk out; {script}",
                                 size, RUN, "--check", "-o", "disk", *launcher(1), self.program(),
                                 "long_run"])
            self.assertIn("the disk is nearly full", " ".join(done.stderr.split()))
            self.assertEqual(self.view()["findings"], [])
            self.assertLess(self.view()["jobs"][0]["event_log"]["coverage"], 1)

    def test_a_limit_on_the_size_of_files(self):
        self.execute([*launcher(1), *self.inside(MPIREQ_TRACE=1, ROUNDS=10**6), "sh", "-c",
                      'ulimit -f 20000; exec "$0" long_run', self.program()])
        self.assertIn("the event log stopped early: File too large", self.notes())

    def test_logs_that_are_cut_short_or_missing_give_no_finding(self):
        self.assertEqual(self.logged("fragile", "--check", ranks=3)["findings"], [])
        logs = {path: path.read_bytes() for path in sorted(self.output.glob("*.events"))}
        chance = random.Random(1)
        for _ in range(150):
            cut = chance.sample(list(logs), chance.randint(1, 3))
            for path, whole in logs.items():
                length = chance.randrange(len(whole)) if path in cut else len(whole)
                path.write_bytes(whole[:length])
            view = self.view()
            self.assertEqual(view["findings"], [])
            self.assertLess(view["jobs"][0]["event_log"]["coverage"], 1)
        for path, whole in logs.items():
            path.write_bytes(whole)
        for path in logs:
            for gone, note in (path, "No such file"), (path.with_suffix(".json"), "left no record"):
                gone.rename(self.folder / "aside")
                self.assertEqual(self.view()["findings"], [])
                self.assertIn(note if path.name.startswith("rank-1") else "of the run",
                              self.notes())
                (self.folder / "aside").rename(gone)

    def test_a_report_cannot_name_a_log_elsewhere(self):
        self.logged("fragile", "--check", ranks=3)
        path = next(self.output.glob("rank-0.*.json"))
        report = json.loads(path.read_text())
        report["events"]["file"] = "../other.events"
        path.write_text(json.dumps(report))
        self.assertIn("beside it", self.view()["unreadable"][0]["cause"])

    def test_a_bad_limit_is_refused(self):
        done = self.execute([RUN, "--trace-limit", "1T", "true"], status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("expected a number of bytes", done.stderr)


if __name__ == "__main__":
    main()
