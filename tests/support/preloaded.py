"""Jobs with the library preloaded into their ranks, and what a clean report of one looks like."""

import tempfile
from pathlib import Path

from support.job import LIBRARY, JobTest, launcher, marked_lines

KEPT = tempfile.TemporaryDirectory(prefix="mpireq-test-")
LEVELS = {"default": {}, "trace": {"MPIREQ_TRACE": 1}, "check": {"MPIREQ_CHECK": 1}}


def places(source, mark):
    return {(Path(source).name, line) for line in marked_lines(source, mark)}


def place_of(stack):
    return Path(stack[0]["file"]).name, stack[0]["line"]


def calls(view):
    return {each["routine"]: each["calls"] for each in view["routines"]}


class PreloadedTest(JobTest):
    def built(self, source, *flags, name=None):
        """Compiles once for all tests of the script."""
        program = Path(KEPT.name) / (name or Path(source).stem)
        if not program.exists():
            self.compile(source, *flags, name=program)
        return program

    def inside(self, *preload, **variables):
        """The words between the launcher and the program."""
        variables.update(LD_PRELOAD=" ".join(map(str, preload or [LIBRARY])),
                         MPIREQ_OUTPUT=self.output)
        return ["env", *(f"{name}={value}" for name, value in variables.items())]

    def preloaded(self, *command, ranks=2, preload=(), **variables):
        return self.execute([*launcher(ranks), *self.inside(*preload, **variables), *command])

    def skip_unless_it_runs_bare(self, *command, ranks=2, env=None):
        bare = self.execute([*launcher(ranks), *command], status=None, env=env)
        if bare.returncode != 0:
            self.skipTest(f"this MPI fails it without the tool too: {bare.stderr[:200]!r}")

    def assert_clean(self, by_kind, ranks=2):
        """Every rank finalized with these requests, all done with, and nothing was remarked."""
        view = self.view()
        self.assertEqual(view["findings"], [])
        self.assertEqual(view["notes"], [])
        self.assertEqual([(rank["end"], rank["requests"]["by_kind"], rank["requests"]["live"])
                          for rank in view["ranks"]], [("finalized", by_kind, 0)] * ranks)
        return view

    def assert_created_at(self, view, expected):
        self.assertEqual({place_of(site["stack"]) for site in view["sites"] if site["kind"]},
                         expected)

    def assert_one_leak(self, expected):
        found = [(each["check"], {place_of(each["stack"])}) for each in self.view()["findings"]]
        self.assertEqual(found, [("leak", expected)])
