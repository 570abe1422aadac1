"""Unmodified programs keep their results, get no finding, and show their requests."""

import re
from pathlib import Path

from support.job import CC, LAUNCHER, MPI, VIEW, JobTest, launcher, main

MELT = Path("/usr/share/lammps/examples/melt/in.melt")


class RealPrograms(JobTest):
    def installed(self, name):
        """The program, if it is there and linked to the MPI under test."""
        path = self.on_path(name)
        source = self.folder / "empty.c"
        source.write_text("#include <mpi.h>\nint main(void) { return MPI_Finalize(); }\n")
        ours = re.search(r"=> (\S*/libmpi\S+)", self.execute(["ldd", self.compile(source)]).stdout)
        if ours[1] not in self.execute(["ldd", path]).stdout:
            self.skipTest(f"{name} does not use the MPI of {CC}")
        return path

    def assert_clean(self, kind, but=()):
        run = self.view()
        self.assertEqual([each for each in run["findings"] if each["check"] not in but], [])
        for rank in run["ranks"]:
            requests = rank["requests"]
            self.assertGreater(requests["by_kind"][kind], 100)
            self.assertEqual((requests["completed"], requests["live"]), (requests["created"], 0))

    def test_netpipe(self):
        command = [self.installed("NPmpich2"), "-a", "-i", "-n", "10", "-u", "70000"]
        bare = self.execute([*launcher(2), *command])
        tracked = self.execute(self.tracked(*command))
        passed = [re.findall(r"(\d+) bytes.*Integrity check passed", done.stderr)
                  for done in (bare, tracked)]
        self.assertGreater(len(passed[0]), 20)
        self.assertEqual(passed[1], passed[0])
        self.assert_clean("irecv")

    def test_lammps(self):
        command = [self.installed("lmp"), "-in", MELT, "-log", "none"]
        if not MELT.exists():
            self.missing("lammps-examples")
        tables = [re.search(r"Step +Temp.*?\n(.*)Loop time", self.execute(job).stdout, re.DOTALL)[1]
                  for job in ([*launcher(2), *command], self.tracked(*command))]
        self.assertEqual(len(tables[0].splitlines()), 6)
        self.assertEqual(tables[1], tables[0])
        self.assert_clean("irecv")

    def test_lammps_with_a_planted_fault(self):
        command = [self.installed("lmp"), "-in", MELT, "-log", "none"]
        shim = self.compile(Path(__file__).with_name("planted_fault.c"), "-shared", "-fPIC")
        for fault, function in ("spin", "never_converges"), ("crash", "writes_to_null"):
            with self.subTest(fault):
                self.output = self.folder / fault
                preload = ["sh", "-c", f'FAULT={fault} LD_PRELOAD="$0 $LD_PRELOAD" exec "$@"', shim]
                log = self.execute(self.tracked(*preload, *command, options=["--timeout", "6"]),
                                   status=None).stderr
                summary = log[re.search(r"(?m)^(error|warning): ", log).start():]
                for text in summary, self.execute([VIEW, self.output]).stdout:
                    self.assertRegex(" ".join(text.splitlines()[:4]), f"rank 1 .*{function}")

    def test_intel_benchmarks(self):
        if "intel" not in MPI:
            self.skipTest("they come with Intel MPI")
        command = [Path(LAUNCHER).with_name("IMB-NBC"), "-msglog", "0:12", "-iter", "20"]
        pattern = r"(?m)^# Benchmarking (\w+)|^ +(\d+) +(\d+) +\d+\.\d+"  # name, bytes, repetitions
        bare = re.findall(pattern, self.execute([*launcher(2), *command]).stdout)
        self.assertGreater(len(bare), 100)
        for options in [], ["--check"]:
            self.output = self.folder / f"out{len(options)}"
            done = self.execute(self.tracked(*command, options=options))
            self.assertEqual(re.findall(pattern, done.stdout), bare)
            self.assertEqual([len(self.view()[key]) for key in ("jobs", "ranks")], [1, 2])
            # They keep the last communicator of each benchmark.
            self.assert_clean("collective", but=["handle-leak"] * len(options))


if __name__ == "__main__":
    main()
