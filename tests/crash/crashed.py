"""Runs a job that ends badly, with and without mpireq, and reads its finding."""

import re
import resource
from pathlib import Path

from support.job import OPEN_MPI, SYSTEM, VIEW, launcher
from support.preloaded import PreloadedTest

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "cases"
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def steady(text):
    """Less addresses, times, process ids, and the frames of mpireq's wrappers."""
    text = re.sub(r"(?m)^.*/lib/mpireq/.*\n", "", text)
    return re.sub(r"0x[0-9a-f]+|\s*\d+", "#", text)


# One rank runs without a launcher where it can. Open MPI's takes seconds to end a failed job, and
# hydra now and then gives 1 for the status of a rank that exits without MPI_Finalize.
ONE_RANK = launcher(1) if OPEN_MPI and not SYSTEM else []


class CrashTest(PreloadedTest):
    def run_alone(self, *command, **variables):
        """On one rank, in a new output folder."""
        self.runs = getattr(self, "runs", 0) + 1
        self.output = self.folder / f"out{self.runs}"
        return self.execute([*ONE_RANK, *self.inside(**variables), *command], status=None)

    def run_as_bare(self, *command, **variables):
        """Checks that the job ends and prints as it does without mpireq."""
        bare = self.execute([*ONE_RANK, "env", *command], status=None)
        done = self.run_alone(*command, **variables)
        self.assertEqual((done.returncode, steady(done.stdout), steady(done.stderr)),
                         (bare.returncode, steady(bare.stdout), steady(bare.stderr)))
        return done

    def checks(self):
        return [finding["check"] for finding in self.view()["findings"]]

    def assert_crash(self, source, line, words, view=None, rank=0):
        """It is the only finding, and `line` is the innermost of the source."""
        view = view or self.view()
        (finding,) = view["findings"]
        self.assertEqual((finding["check"], finding["ranks"]), ("crash", [rank]))
        self.assertRegex(finding["message"], words)
        lines = [frame["line"] for frame in finding["stack"]
                 if Path(frame["file"]).name == source.name]
        self.assertEqual(lines[:1], line)
        if line:
            text = self.execute([VIEW, self.output]).stdout
            self.assertRegex(text, rf"(?m)^  on rank {rank}.*\n  in .*{source.name}:{line[0]}$")
