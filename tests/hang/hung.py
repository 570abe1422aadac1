"""Starts the programs of this folder, looks at them while they run, and ends them."""

import json
import os
import signal
import subprocess
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

PROGRAMS = Path(__file__).resolve().parent / "programs"
SAMPLE = PROGRAMS.parent / "layout-1"
SECOND = 1_000_000_000


def line_of(source, mark):
    (line,) = job.marked_lines(PROGRAMS / f"{source}.c", f"/* {mark} */")
    return line


def line_in(item):
    return item["stack"][0]["line"]


def findings(report, check):
    return [finding for finding in report["findings"] if finding["check"] == check]


def standing(report):
    return report["jobs"][0]["standing"]


def stood(report, ranks, seconds, line=None):
    """Whether each of these ranks has been in one call, or one polling loop, for so long."""
    places = [place for place in standing(report)["places"]
              if place["idle_ns"] >= seconds * SECOND and (not line or line_in(place) == line)]
    return set(ranks) <= {rank for place in places for rank in place["ranks"]}


class HangTest(PreloadedTest):
    def program(self, source):
        return self.built(PROGRAMS / f"{source}.c", "-fno-optimize-sibling-calls")

    def preload_with(self, source):
        library = self.folder / f"{source}.so"
        self.execute(["gcc", "-shared", "-fPIC", PROGRAMS / f"{source}.c", "-o", library])
        return f"{job.LIBRARY}:{library}"

    def launch(self, source, case="", ranks=2, preload=job.LIBRARY, **variables):
        """Without mpireq-run, so that the states stay as the ranks leave them."""
        self.job = self.start([*job.launcher(ranks), *self.inside(preload, **variables),
                               self.program(source), case])
        self.ranks = ranks

    def look(self):
        """The report, or none while there is nothing to read."""
        done = self.execute([job.VIEW, "--format", "json", self.output], status=None)
        return [json.loads(done.stdout)] if done.returncode == 0 else []

    def look_until(self, condition, what):
        """Returns the first report on all ranks of the running job that meets the condition."""
        seen = []

        def look():
            self.assertIsNone(self.job.poll(), f"the job ended before {what}")
            seen[:] = self.look()
            return seen and len(seen[0]["ranks"]) == self.ranks and condition(seen[0])

        self.wait_until(look, what)
        return seen[0]

    def release(self, status=0):
        """Lets slow ranks go on, and returns the job's output and its errors."""
        (self.folder / "go").touch()
        out, err = self.job.communicate(timeout=job.LIMIT)
        if status is not None:
            self.assertEqual(self.job.returncode, status, err)
        return out, err

    def release_to_fail(self):
        """Returns the report once the ranks are gone. Does not wait for the launcher for long:
        Open MPI's may hang or crash after a rank's death, with or without mpireq."""
        (self.folder / "go").touch()
        report = self.final_report()
        try:
            self.job.wait(5)
        except subprocess.TimeoutExpired:
            job.kill_tree(self.job)
        return report

    def signal_ranks(self, report, number=signal.SIGKILL):
        """Does not wait for the launcher: Open MPI's may hang if a rank dies in MPI_Finalize."""
        for rank in report["ranks"]:
            try:
                os.kill(rank["pid"], number)
            except ProcessLookupError:
                pass
        report = self.final_report()
        job.kill_tree(self.job)
        return report

    def final_report(self):
        """A launcher may return before its ranks are gone."""
        seen = []

        def is_over():
            # After a fatal error, MVAPICH's leaves them running, with or without mpireq.
            if job.MPI.endswith("mvapich") and self.job.poll() is not None:
                self.end_orphans()
            seen[:] = self.look()
            return seen and not any(rank["end"] == "running" or job.is_running(rank["pid"])
                                    for rank in seen[0]["ranks"])

        self.wait_until(is_over, "the ranks' end")
        return self.view()

    def text(self, *options):
        return self.execute([job.VIEW, *options, self.output]).stdout
