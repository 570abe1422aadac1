"""No state of a disk ends a job or loses its findings. Most of these mount one, and need root.

TEST_DISKS is the number of sizes of disk that are tried at each level.
"""

import os
import random
import re
import shlex
import time
from pathlib import Path

from support import job
from support.job import LIVE_STATES, RUN, TESTS, VIEW, launcher, own_lines
from support.preloaded import LEVELS, PreloadedTest

HERE = Path(__file__).parent
LEAK = TESTS / "cases/bug_handle_overwritten.c"
LEAK_LINE = f"{LEAK.name}:{job.marked_lines(LEAK)[0]}"


class Folders(PreloadedTest):
    def in_own_mounts(self, script, *command, status=0):
        if self.execute(["unshare", "--mount", "true"], status=None).returncode != 0:
            self.missing("the right to mount file systems")
        return self.execute(["unshare", "--mount", "sh", "-ec", f'{script}; "$@"', "sh", *command],
                            status=status, env={"TMPDIR": self.folder})

    def read_only(self, *command, status=0):
        return self.in_own_mounts("mkdir work; mount -t tmpfs -o ro none work; cd work", *command,
                                  status=status)

    def test_copy_on_write_disk_fills_up(self):
        self.on_path("mkfs.btrfs")
        self.in_own_mounts(":", "true")
        done = self.execute([HERE / "with-full-disk",
                             *self.tracked(self.built(TESTS / "cases/ok_disk_fills.c"))])
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("No space left on device", done.stderr)
        self.assert_clean({"irecv": 600, "isend": 600})

    def test_state_file_is_cut_while_the_job_runs(self):
        process = self.start([*launcher(2), *self.inside(),
                              self.built(TESTS / "hang/programs/work.c"), "until_go"])
        self.wait_until(lambda: len(list(self.output.glob("*.state"))) == 2, "the states")
        for state in self.output.glob("*.state"):
            os.truncate(state, 0)
        self.wait_until(lambda: self.execute([VIEW, self.output], status=None).returncode == 0,
                        "the states to be written again")
        (self.folder / "go").touch()
        self.assertEqual(process.wait(job.LIMIT), 0)
        self.assertEqual([rank["end"] for rank in self.view()["ranks"]], ["finalized"] * 2)

    def test_read_only_working_folder_around_the_launcher(self):
        done = self.read_only(RUN, "--error-exitcode", "9", *launcher(2), self.built(LEAK),
                              status=9)
        self.assertIn("Read-only file system; using", done.stderr)
        self.assertIn(LEAK_LINE, done.stderr)

    def test_read_only_working_folder_inside_the_launcher(self):
        done = self.read_only(*launcher(2), RUN, self.built(LEAK))
        self.assertRegex(done.stderr, r"mpireq: rank 0: error: 99 send requests were never "
                                      r"completed, by MPI_Isend at \S+\+0x\w+ \[leak\]")
        arguments = shlex.split(re.search("mpireq-view (--run .*)", done.stderr)[1])
        shown = self.execute([VIEW, *arguments]).stdout
        for state in LIVE_STATES.glob(f"*.{arguments[1]}.*"):
            state.unlink()
        self.assertIn(LEAK_LINE, shown)

    def test_read_only_working_folder_and_no_finalize(self):
        done = self.read_only(*launcher(1), RUN, self.built(HERE / "ends.c"), "calls_exit",
                              status=None)
        for state in LIVE_STATES.glob(f"*.{re.search('--run (.*?) ', done.stderr)[1]}.*"):
            state.unlink()
        self.assertEqual(sorted(re.findall(r"(?m)^mpireq: rank 0: error: .*\[(.*)\]", done.stderr)),
                         ["leak", "no-finalize"])

    def test_output_disk_fills_up_before_the_end(self):
        fill = 'sleep 0.5; cat /dev/zero > "$MPIREQ_OUTPUT/filler" || touch go'
        source = self.folder / "late.c"
        source.write_text('#include "tests/hang/programs/common.h"\n'
                          "int main(void) { MPI_Request request; start_world(NULL); be_slow();\n"
                          "  MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);\n"
                          "  return MPI_Finalize(); }\n")
        script = f'(until ls "$MPIREQ_OUTPUT"/*.state; do sleep 0.1; done; {fill}) & "$@"'
        done = self.in_own_mounts("mkdir out; mount -t tmpfs -o size=1m none out", RUN, "-o", "out",
                                  "--error-exitcode", "9", "sh", "-c", script, "sh", *launcher(1),
                                  self.compile(source), status=9)
        self.assertIn("created by MPI_Isend in main at late.c:3", done.stderr)

    def test_disks_of_any_size(self):
        """They fill up at the first state, in the log, at a later copy or at the report."""
        sizes = random.Random(1)
        program = self.built(HERE / "sizes.c")
        for level, variables in [*LEVELS.items()] * int(os.environ.get("TEST_DISKS", "1")):
            pages = int(2 ** sizes.uniform(0, 11))
            with self.subTest(level=level, pages=pages):
                done = self.in_own_mounts(
                    f"mkdir -p out; mount -t tmpfs -o size={4 * pages}k none out", "env",
                    *(f"{name}={value}" for name, value in variables.items()), RUN, "-o", "out",
                    "--error-exitcode", "9", *launcher(2), program, "events", 30_000, status=9)
                self.assertEqual(done.stdout, "30000\n")
                self.assertEqual(set(re.findall(r"(?:error|warning): .*\[(.*)\]", done.stderr)),
                                 {"leak"})

    def test_shared_memory_is_left_to_mpi(self):
        done = self.in_own_mounts("mount -t tmpfs -o size=64m none /dev/shm; "
                                  "head -c 40M /dev/zero > /dev/shm/filler",
                                  *launcher(2), *self.inside(), "sh", "-c", '"$0" aborts; ls "$1"',
                                  self.built(HERE / "ends.c"), LIVE_STATES, status=None)
        self.assertEqual((".state" in done.stdout, own_lines(done.stderr)), (False, []))
        self.assertEqual(self.view()["ranks"][0]["end_cause"], "MPI_Abort")

    def test_live_states_are_removed(self):
        self.execute(self.tracked(self.built(LEAK)))
        self.execute(self.tracked(self.built(HERE / "ends.c"), "aborts"), status=None)
        jobs = {path.name.split(".")[1] for path in self.output.glob("rank-*")}
        self.assertEqual(len(jobs), 2)
        self.assertEqual([path for name in jobs for path in LIVE_STATES.glob(f"*.{name}.*")], [])

        old, recent = (LIVE_STATES / f"rank-{age}.test{os.getpid()}.state" for age in (70, 50))
        for path, minutes in (old, 70), (recent, 50):
            path.touch()
            self.addCleanup(path.unlink, missing_ok=True)
            os.utime(path, (time.time() - 60 * minutes,) * 2)
        self.execute(self.tracked(self.built(LEAK)))
        self.assertEqual((old.exists(), recent.exists()), (False, True))


job.main()
