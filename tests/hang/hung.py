"""Starts the programs of this folder, looks at them while they run, and ends them."""

import json
import os
import signal
import unittest
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

PROGRAMS = Path(__file__).resolve().parent / "programs"
SAMPLE = PROGRAMS.parent / "layout-1"
SECOND = 1_000_000_000

# Hung ranks spin, so a test runs on each library only if it depends on the library.
EVERYWHERE = os.environ.get("TEST_EVERYWHERE") == "1"
SYSTEM = job.LAUNCHER.startswith("/usr/")
thorough = unittest.skipUnless(EVERYWHERE or SYSTEM, "only on the system's MPIs")
once = unittest.skipUnless(EVERYWHERE or (SYSTEM and not job.OPEN_MPI), "only on one MPI")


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

    def look_until(self, condition, what):
        """Returns the first report on all ranks of the running job that meets the condition."""
        seen = []

        def look():
            self.assertIsNone(self.job.poll(), f"the job ended before {what}")
            done = self.execute([job.VIEW, "--format", "json", self.output], status=None)
            seen[:] = [json.loads(done.stdout)] if done.returncode == 0 else []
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
            seen[:] = [self.view()]
            return all(rank["end"] != "running" for rank in seen[0]["ranks"])

        self.wait_until(is_over, "the ranks' end")
        return seen[0]

    def text(self, *options):
        return self.execute([job.VIEW, *options, self.output]).stdout
