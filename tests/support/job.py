"""Builds and runs real MPI jobs for the tests. CTest names the build and the MPI in TEST_*."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["TEST_BUILD"])
RUN = BUILD / "bin/mpireq-run"
VIEW = BUILD / "bin/mpireq-view"
LIBRARY = BUILD / "lib/libmpireq.so"

MPI = os.environ.get("TEST_MPI", "")  # mpich-4.0.2, openmpi-4.1.4, mpiabi-1.0
OPEN_MPI = MPI.startswith("openmpi")
CC = os.environ.get("TEST_CC", "")
FC = os.environ.get("TEST_FC", "")
LAUNCHER = os.environ.get("TEST_LAUNCHER", "")
SANITIZER_OPTIONS = os.environ.get("TEST_SANITIZER_OPTIONS", "")  # empty in an ordinary build
LIMIT = 120  # seconds, for any one command
LIVE_STATES = Path(f"/dev/shm/mpireq-{os.geteuid()}")
START_TIME = 1512  # where a state has the lowest byte of start_unix_ns
IN_CI = bool(os.environ.get("CI"))

# Hung ranks spin, so a slow test runs on each library only if it depends on the library.
EVERYWHERE = os.environ.get("TEST_EVERYWHERE") == "1"
SYSTEM = LAUNCHER.startswith("/usr/")
thorough = unittest.skipUnless(EVERYWHERE or SYSTEM, "only on the system's MPIs")
once = unittest.skipUnless(EVERYWHERE or (SYSTEM and not OPEN_MPI), "only on one MPI")


def environment(**extra):
    """The environment of a job: ours, less the tool's variables, plus what any MPI needs here."""
    result = {name: value for name, value in os.environ.items() if not name.startswith("MPIREQ_")}
    result.update(MPICH_CC="gcc", OMPI_CC="gcc", MPICH_FC="gfortran", OMPI_FC="gfortran",
                  OMPI_MCA_btl="^tcp,openib,ofi,uct", UCX_TLS="self,sm")
    if "intel" in MPI:  # Other MPIs would take up its providers too.
        prefix = Path(LAUNCHER).parent.parent
        result.update(I_MPI_ROOT=str(prefix), FI_PROVIDER_PATH=str(prefix / "lib"))
    if os.geteuid() == 0:
        result.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    result.update({name: str(value) for name, value in extra.items()})
    return result


def launcher(ranks):
    options = ["--oversubscribe", "--bind-to", "none"] if OPEN_MPI else []
    return [LAUNCHER, *options, "-n", str(ranks)]


def marked_lines(source, mark="BLAME"):
    lines = Path(source).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if mark in line]


def own_lines(text):
    """What the library said, among a job's errors."""
    return [line for line in text.splitlines() if line.startswith("mpireq:")]


def descendants(pid):
    """The processes below one that a test started. Launchers give ranks groups of their own."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            children = [int(child) for child in listing.read_text().split()]
        except OSError:
            continue
        for child in children:
            found += [child, *descendants(child)]
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[-1][0] != "Z"
    except OSError:
        return False


def kill_tree(process):
    """Stops all first, or a rank might crash on finding that its launcher or its peer is gone."""
    if process.poll() is None:
        tree = [*descendants(process.pid), process.pid]
        for number in signal.SIGSTOP, signal.SIGKILL:
            for pid in tree:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
    process.wait()


class JobTest(unittest.TestCase):
    """Gives each test a folder of its own, and ends whatever the test started."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="mpireq-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.addCleanup(self.remove_live_states)
        self.addCleanup(self.end_orphans)
        self.output = self.folder / "out"

    def end_orphans(self):
        """Some launchers leave ranks behind. Only the test's own processes work in its folder."""
        children = descendants(os.getpid())
        for link in Path("/proc").glob("[0-9]*/cwd"):
            pid = int(link.parent.name)
            with contextlib.suppress(OSError):
                if link.readlink() == self.folder.resolve() and pid not in children:
                    os.kill(pid, signal.SIGKILL)

    def remove_live_states(self):
        for copy in self.folder.glob("*/rank-*.state"):
            for path in LIVE_STATES.glob(".".join(copy.name.split(".")[:2]) + ".*"):
                path.unlink(missing_ok=True)

    def missing(self, what):
        """For what a machine may lack, but CI must have."""
        (self.fail if IN_CI else self.skipTest)(f"this test needs {what}")

    def on_path(self, name):
        return shutil.which(name) or self.missing(name)

    def require_system_mpi4py(self):
        if not (OPEN_MPI and SYSTEM):
            self.skipTest("the system's mpi4py is for its Open MPI")
        if self.execute(["/usr/bin/python3", "-c", "import mpi4py, numpy, pytest"],
                        status=None).returncode != 0:
            self.missing("mpi4py, numpy and pytest")

    def start(self, command, env=None, **options):
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True, "errors": "replace", **options}
        process = subprocess.Popen([str(word) for word in command],
                                   env=environment(**(env or {})), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(kill_tree, process)
        return process

    def execute(self, command, status=0, env=None, input=None, **options):
        """Runs a command to its end, and checks its exit status unless that is None."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(command, env, **options)
        try:
            out, err = process.communicate(input, timeout=LIMIT)
        except subprocess.TimeoutExpired as late:
            tree = ",".join(map(str, [process.pid, *descendants(process.pid)]))
            left = subprocess.getoutput(f"ps -o pid,ppid,stat,wchan:20,args -p {tree}")
            self.fail(f"{late}\n{left}\n{late.stdout}\n{late.stderr}")
        if status is not None:
            self.assertEqual(process.returncode, status, f"{process.args}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def compile(self, source, *flags, name=None, compiler=None):
        """Builds C, C++ or Fortran with the MPI's own wrapper, optimised and with -g."""
        source = Path(source)
        program = self.folder / (name or source.stem)
        cxx = source.suffix == ".cpp"
        compiler = compiler or ("g++" if cxx else "gcc")
        language = ["-std=c++20", "-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX"] if cxx else []
        wrapper = FC if source.suffix.lower() in (".f", ".f90") else CC
        done = self.execute([wrapper, "-O2", "-g", "-pthread", *language, f"-I{BUILD}/include",
                             f"-I{TESTS.parent}", source, "-o", program,
                             f"-Wl,-rpath,{Path(CC).parent.parent}/lib", *flags],
                            status=None, env={"MPICH_CC": compiler, "OMPI_CC": compiler})
        if "created by a different version of GNU Fortran" in done.stderr:
            self.skipTest("this gfortran cannot read this MPI's module files")
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stderr}")
        return program

    def tracked(self, program, *arguments, ranks=2, options=()):
        """The command that runs a program under mpireq-run, with reports in self.output."""
        return [RUN, "-o", self.output, *options, *launcher(ranks), program, *arguments]

    def view(self, *options):
        return json.loads(self.execute([VIEW, "--format", "json", *options, self.output]).stdout)

    def view_copies(self):
        """As on another host, and after the ranks' death. A changed time hides the live states."""
        with tempfile.TemporaryDirectory(dir=self.folder) as copies:
            for path in self.output.glob("*.state"):
                state = bytearray(path.read_bytes())
                state[START_TIME] ^= 1
                (Path(copies) / path.name).write_bytes(state)
            return json.loads(self.execute([VIEW, "--format", "json", copies]).stdout)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + LIMIT
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(0.05)


def main():
    """Runs a script's tests. If every one was skipped, CTest shows the script as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
