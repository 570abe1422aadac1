"""Batch jobs on a real two-node Slurm cluster, by the MPI's own mpirun and by srun."""

import os
import re
import shlex
import sys
import time
from pathlib import Path

from slowness.traces import assert_arrows_run_forwards
from support import job
from support.job import LAUNCHER, RUN, TESTS, VIEW, marked_lines
from support.preloaded import PreloadedTest

LEAK = TESTS / "cases/bug_handle_overwritten.c"
DEADLOCK = TESTS / "cases/bug_deadlock_then_abort.c"
LOOP = TESTS / "cases/bug_stuck_in_loop.c"
CRASH = TESTS / "cases/bug_crash_in_compute.c"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")

# UCX finds no route between the nodes, so MPICH keeps to shared memory.
NETWORK = {"OMPI_MCA_btl": "self,vader,tcp", "FI_PROVIDER": "tcp",
           "I_MPI_PMI_LIBRARY": "/usr/lib/x86_64-linux-gnu/libpmi2.so.0"}
LAUNCHERS = {"mpirun": [LAUNCHER], "srun": ["srun", "--mpi=pmix" if job.OPEN_MPI else "--mpi=pmi2"]}


class Slurm(PreloadedTest):
    def each_launcher(self):
        for name, launcher in LAUNCHERS.items():
            self.output = self.folder / f"{name}-{len(list(self.folder.iterdir()))}"
            yield launcher

    def submit(self, command, *options):
        self.log = self.folder / f"{self.output.name}.log"
        script = self.folder / f"{self.output.name}.sh"
        script.write_text(f"#!/bin/sh\n{shlex.join(map(str, command))}\necho status $?\n")
        done = self.execute(["sbatch", "--parsable", "-N", "2", "--ntasks-per-node", "1",
                             "--time", "3", "-o", self.log, "--open-mode=append", *options, script],
                            env=NETWORK)
        self.addCleanup(self.execute, ["scancel", done.stdout.strip()])
        return done.stdout.strip()

    def finish(self):
        deadline = time.monotonic() + 2 * job.LIMIT
        while self.execute(["squeue", "--noheader"]).stdout:
            self.assertLess(time.monotonic(), deadline, "gave up waiting for the job")
            time.sleep(0.2)
        return self.log.read_text(errors="replace")

    def around(self, launcher, *program, options=()):
        return [RUN, "-o", self.output, *options, *launcher, *program]

    def assert_one_job(self, *options, findings):
        view = self.view(*options)
        self.assertEqual([(each["size"], each["missing"]) for each in view["jobs"]], [(2, [])])
        self.assertEqual([rank["host"] for rank in view["ranks"]], ["n1", "n2"])
        self.assertEqual([(each["check"], each["ranks"], each["stack"][0]["line"])
                          for each in view["findings"] if each["check"] != "stall"], findings)
        self.assertEqual(view["jobs"][0]["standing"]["failed_first"], [])
        return view

    def assert_leak(self, *options):
        return self.assert_one_job(*options, findings=[("leak", [0], marked_lines(LEAK)[0])])

    def assert_deadlock(self, *options):
        self.assert_one_job(*options, findings=[("deadlock", [0, 1], *marked_lines(DEADLOCK))])

    def await_deadlock(self):
        self.wait_until(lambda: "[deadlock]" in self.execute([VIEW, self.output], None).stdout,
                        "the deadlock")
        self.assertEqual([rank["end"] for rank in self.view()["ranks"]], ["running"] * 2)

    def test_leak(self):
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, self.built(LEAK), options=["--error-exitcode", "9"]))
            self.assertRegex(self.finish(), r"(?s)\[leak\].*status 9")
            self.assert_leak()

    def test_leak_inside_the_launcher(self):
        for launcher in self.each_launcher():
            self.submit([*launcher, RUN, "-o", self.output, self.built(LEAK)])
            self.assertIn("status 0", self.finish())
            self.assertEqual(self.assert_leak()["other_runs"], [])

    def test_deadlock_until_timeout(self):
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, self.built(DEADLOCK), options=["--timeout", "7"]))
            self.assertRegex(self.finish(), r"(?s)ranks 0-1 are deadlocked.*status 124")
            self.assert_deadlock()

    def test_scancel(self):
        for launcher in self.each_launcher():
            number = self.submit(self.around(launcher, self.built(DEADLOCK)))
            self.await_deadlock()
            self.execute(["scancel", number])
            self.finish()
            self.assert_deadlock("--ended")

    def test_time_limit(self):
        for launcher in self.each_launcher():
            number = self.submit([*launcher, RUN, "-o", self.output, self.built(DEADLOCK)])
            self.await_deadlock()
            self.execute(["scontrol", "update", f"JobId={number}", "EndTime=now+1"])
            self.assertIn("DUE TO TIME LIMIT", self.finish())
            self.assert_deadlock("--ended")

    def has_waited(self):
        """For longer than it takes until an idle rank is sampled. This asks for no stacks."""
        shown = self.execute([VIEW, self.output], None).stdout
        return re.search(r"MPI_Barrier.*for ([3-9]|\d\d)\.\d+ s", shown)

    def assert_stuck_in_the_loop(self):
        place = self.view("--ended")["jobs"][0]["standing"]["places"][0]
        self.assertEqual((place["ranks"], place["host"], place["motion"],
                          [frame["line"] for frame in place["current_stack"][:1]]),
                         ([1], "n2", "moving", marked_lines(LOOP)))

    def test_rank_outside_mpi_until_timeout(self):
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, self.built(LOOP), options=["--timeout", "7"]))
            self.assertRegex(self.finish(), r"(?s)rank 1 was running in converge.*status 124")
            self.assert_stuck_in_the_loop()

    def test_rank_outside_mpi_until_slurm_ends_the_job(self):
        for ending in ["scancel"], ["scontrol", "update", "EndTime=now+1", "JobId"]:
            for inside in False, True:
                for launcher in self.each_launcher():
                    tool = [RUN, "-o", self.output]
                    number = self.submit([*(launcher + tool if inside else tool + launcher),
                                          self.built(LOOP)])
                    self.wait_until(self.has_waited, "the wait")
                    self.execute([*ending, number] if len(ending) == 1
                                 else [*ending[:-1], f"JobId={number}"])
                    self.finish()
                    with self.subTest(ending[0], inside=inside, launcher=launcher[0]):
                        self.assert_stuck_in_the_loop()

    def test_crash(self):
        for launcher in self.each_launcher():
            # Otherwise GCC moves the load, and its line, to the caller.
            program = self.built(CRASH, "-fno-inline", "-fno-ipa-sra")
            self.submit(self.around(launcher, program, options=["--timeout", "30"]))
            self.assertIn("[crash]", self.finish())
            view = self.view()
            self.assertEqual([(each["check"], each["ranks"], each["stack"][0]["line"])
                              for each in view["findings"] if each["check"] != "stall"],
                             [("crash", [1], *marked_lines(CRASH))])
            self.assertEqual(view["jobs"][0]["standing"]["failed_first"], [1])

    def test_job_array(self):
        for inside in False, True:
            for launcher in self.each_launcher():
                tool = [RUN, "-o", self.output]
                self.submit([*(launcher + tool if inside else tool + launcher), self.built(LEAK)],
                            "--array", "0-2")
                self.assertEqual(self.finish().count("status 0"), 3)
                others = self.assert_leak()["other_runs"]
                self.assertEqual(len(others), 2)
                for run in others:
                    self.assert_leak("--run", run)

    def test_state_folder_on_each_node(self):
        local = Path("/dev/shm") / self.folder.name
        self.addCleanup(self.execute, ["rm", "-rf", local])
        options = ["--state-dir", local, "--timeout"]
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, self.built(LEAK), options=[*options, "60"]))
            self.assertIn("status 0", self.finish())
            self.assert_leak()
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, self.built(DEADLOCK), options=[*options, "7"]))
            self.assertIn("ranks 0-1 are deadlocked", self.finish())
            self.assert_deadlock()

    def test_trace(self):
        program = self.built(TESTS / "slowness/planted.c")
        for launcher in self.each_launcher():
            self.submit(self.around(launcher, program, "exchange", options=["--trace"]))
            self.assertIn("status 0", self.finish())
            self.assert_one_job(findings=[])
            assert_arrows_run_forwards(self, 80)

    def test_lammps(self):
        if not job.OPEN_MPI:
            self.skipTest("the system's LAMMPS uses Open MPI")
        lammps = [self.on_path("lmp"), "-in", MELT, "-log", "none"]

        def table(command):
            self.submit(command)
            return re.search(r"(?s)Step +Temp.*?\n(.*)Loop time.* on 2 procs.*status 0",
                             self.finish())[1]

        bare = table([LAUNCHER, *lammps])
        for options in [], ["--check"]:
            for launcher in self.each_launcher():
                options = [*options, "--error-exitcode", "9"]
                self.assertEqual(table(self.around(launcher, *lammps, options=options)), bare)
                for rank in self.assert_one_job(findings=[])["ranks"]:
                    self.assertGreater(rank["requests"]["completed"], 100)


if "SLURM_CONF" not in os.environ or os.uname().nodename != "n1":
    cluster = Path(__file__).with_name("with-cluster")
    os.execv(cluster, [cluster, sys.executable, "-B", *sys.argv])
job.main()
