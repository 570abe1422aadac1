"""The Python whose mpi4py fits the MPI. TEST_PYTHON names one other than the MPI's own."""

import functools
import os
import subprocess
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

PYTHON = os.environ.get("TEST_PYTHON") or Path(job.CC).with_name("python3")


@functools.lru_cache()
def mpi_of_mpi4py():
    script = ("import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; "
              "name, version = MPI.get_vendor(); print(name, '-%d.%d.%d' % version)")
    found = subprocess.run(["env", PYTHON, "-c", script], capture_output=True, text=True,
                           timeout=job.LIMIT)
    return "".join(found.stdout.lower().split())


class Mpi4pyTest(PreloadedTest):
    def setUp(self):
        super().setUp()
        if mpi_of_mpi4py() != job.MPI:
            has_its_own = job.MPI.startswith(("openmpi", "mpich-5"))
            (self.missing if has_its_own else self.skipTest)(f"an mpi4py for {job.MPI} in {PYTHON}")
