"""What someone else has put into an output or state folder is never written to or through."""

import json
import os
from pathlib import Path

from support.job import LIMIT, VIEW, launcher, main, own_lines
from support.preloaded import PreloadedTest

HERE = Path(__file__).parent


class SharedFolder(PreloadedTest):
    def setUp(self):
        super().setUp()
        self.program = self.built(HERE / "paused.c")
        self.private = self.folder / "private"
        self.private.mkdir()
        self.output.mkdir()
        self.kept = self.private / "kept"
        self.kept.write_text("kept")
        self.ways = {
            "link": lambda path: path.symlink_to(self.kept),
            "dangling link": lambda path: path.symlink_to(self.private / "absent"),
            "link to a folder": lambda path: path.symlink_to(self.private),
            "hard link": lambda path: os.link(self.kept, path),
            "pipe": os.mkfifo,
        }

    def each_way(self, check):
        for name, plant in self.ways.items():
            with self.subTest(name):
                self.output = self.folder / name
                self.output.mkdir()
                check(plant)
                self.assertEqual(list(self.private.iterdir()), [self.kept])
                self.assertEqual(self.kept.read_text(), "kept")

    def paused(self, *arguments, **options):
        """Starts a rank, and returns its job, its state file and its process id."""
        (self.folder / "go").unlink(missing_ok=True)
        job = self.start([*launcher(1), *self.inside(), self.program, *arguments], **options)
        self.wait_until(lambda: self.execute([VIEW, self.output], status=None).returncode == 0,
                        "the state file")
        return job, next(self.output.glob("*.state")), self.view()["ranks"][0]["pid"]

    def release(self, job):
        (self.folder / "go").touch()
        return own_lines(job.communicate(timeout=LIMIT)[1])

    def test_names_taken_before_the_job(self):
        """With no launcher and a fixed job id, a rank's names can be foretold."""
        (self.folder / "go").touch()

        def run(**variables):
            self.execute([*self.inside(PALS_APID="1", **variables), self.program])
            return {path.name for path in self.output.glob("*.json")}

        (name,) = run()
        stem = name.removesuffix(".json")
        if run() != {name, f"{stem}.1.json"}:
            self.skipTest("this MPI makes up a job id")

        def check(plant):
            states = self.output / "states"
            states.mkdir()
            plant(states / f"{stem}.state")
            plant(self.output / f"{stem}.1.json")
            self.assertEqual(run(MPIREQ_STATE_DIR=states), {f"{stem}.1.json", f"{stem}.2.json"})
            self.assertEqual([path.name for path in states.iterdir()], [f"{stem}.state"])
        self.each_way(check)

    def test_report_and_snapshot_taken_during_the_job(self):
        def check(plant):
            job, state, _ = self.paused()
            plant(state.with_suffix(".json"))
            plant(self.output / "snapshot-1")
            (line,) = self.release(job)
            self.assertIn("cannot write a report in", line)
            self.assertEqual((job.returncode, state.exists()), (0, True))
        self.each_way(check)

    def test_temporary_file_taken_during_the_job(self):
        def check(plant):
            job, state, pid = self.paused()
            plant(state.with_suffix(f".json.{pid}.tmp"))
            (line,) = self.release(job)
            self.assertIn("File exists", line)
            self.assertEqual(self.view()["ranks"][0]["end"], "finalized")
        self.each_way(check)

    def test_collecting(self):
        job, state, _ = self.paused("unfinished")
        self.release(job)
        self.wait_until(lambda: self.view()["ranks"][0]["end"] == "died", "the rank's end")
        run = json.loads(next(self.output.glob("snapshot-1/*.json")).read_text())["run"]

        def check(plant):
            (self.output / state.name).write_bytes(state.read_bytes())
            for name in (f"{run}.symbols", f"{run}.ended"):
                plant(self.output / name)
            self.execute([VIEW, "--collect", "--ended", self.output])
            self.assertIn("symbols", json.loads((self.output / f"{run}.symbols").read_text()))
            (self.output / state.name).write_bytes(state.read_bytes())
            report = (self.output / state.name).with_suffix(".json")
            report.unlink()
            plant(report)
            self.execute([VIEW, "--collect", self.output], status=2)
            self.assertTrue((self.output / state.name).exists())
        self.each_way(check)

    def test_links_made_while_mpireq_run_waits(self):
        (self.folder / "go").touch()
        script = 'ln -s "$1" "$MPIREQ_OUTPUT/$MPIREQ_RUN.symbols" && exec "$2"'
        self.execute(self.tracked("sh", "-c", script, "sh", self.kept, self.program, ranks=1))
        (symbols,) = self.output.glob("*.symbols")
        self.assertEqual((symbols.is_symlink(), self.kept.read_text()), (False, "kept"))

    def test_output_folder_may_be_a_link(self):
        (self.folder / "go").touch()
        self.output = self.folder / "scratch"
        self.output.symlink_to(self.private)
        self.execute(self.tracked(self.program, ranks=1))
        self.assertEqual(len(list(self.private.glob("**/rank-0.*.json"))), 2)

    def test_only_its_owner_may_write_to_a_state(self):
        job, state, _ = self.paused(umask=0)
        self.assertEqual(state.stat().st_mode & 0o777, 0o644)
        self.assertEqual(self.release(job), [])


if __name__ == "__main__":
    main()
