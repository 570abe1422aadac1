"""What the tests of installing share."""

import os
from pathlib import Path

from support.job import BUILD, JobTest, launcher

CMAKE = Path(os.environ["TEST_CMAKE"])
CONSUMER = Path(__file__).with_name("consumer")


class InstallTest(JobTest):
    def install(self, name):
        """Installs in one place and moves the tree to another."""
        self.execute([CMAKE, "--install", BUILD, "--prefix", self.folder / "first"])
        return (self.folder / "first").rename(self.folder / name)

    def kind_seen_by(self, program, *before):
        return self.execute([*before, *launcher(1), program]).stdout.strip()

    def assert_tracks(self, run):
        program = self.compile(CONSUMER / "kind.c")
        self.assertEqual(self.kind_seen_by(program, run, "-o", self.output), "isend")
        self.assertEqual(self.view()["ranks"][0]["requests"]["created"], 1)
