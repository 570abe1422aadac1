"""An MPI with no back end, with one built for another version, or without some routines."""

import re
import shutil
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest, places

SOURCE = Path(__file__).with_name("newer.c")
BACK_ENDS = job.BUILD / "lib/mpireq"
FAMILY = job.MPI.split("-")[0]


def major(name):
    return int(name.split("-")[1].split(".")[0])


class BackEndTest(PreloadedTest):
    def library_with(self, back_ends):
        (self.folder / "lib/mpireq").mkdir(parents=True)
        for back_end in back_ends:
            (self.folder / "lib/mpireq" / back_end.name).symlink_to(back_end)
        return [shutil.copy(job.LIBRARY, self.folder / "lib")]

    def library_built_for(self, major_version):
        found = [path for path in BACK_ENDS.glob(f"{FAMILY}-*.so")
                 if major(path.name) == major_version]
        if not found or not (BACK_ENDS / f"{job.MPI}.so").exists():
            self.skipTest(f"this build has no back end for {FAMILY} {major_version}")
        return self.library_with(found)

    def test_weak_symbols_tell_the_truth_before_the_first_call(self):
        bare = self.execute([*job.launcher(1), self.built(SOURCE)]).stdout
        self.assertIn("1", bare)
        self.assertEqual(self.preloaded(self.built(SOURCE), "newest_routine", ranks=1).stdout, bare)
        self.assert_one_leak(places(SOURCE, "BLAME"))

    def test_no_back_end_is_one_line_and_the_job_runs_on(self):
        others = [path for path in BACK_ENDS.glob("*.so") if not path.name.startswith(FAMILY)]
        result = self.preloaded(self.built(SOURCE), preload=self.library_with(others))
        lines = job.own_lines(result.stderr)
        self.assertEqual(len(lines), 1, result.stderr)
        self.assertRegex(lines[0], "no back end for this MPI .*-DMPIREQ_MPI_COMPILERS=")
        self.assertFalse(self.output.exists())

    def test_damaged_back_end_is_named(self):
        damaged = self.folder / f"{job.MPI}.so"
        damaged.touch()
        result = self.preloaded(self.built(SOURCE), ranks=1, preload=self.library_with([damaged]))
        self.assertRegex(result.stderr, f"mpireq: cannot use .*{damaged.name}.*runs untracked")

    def test_older_back_end_serves_the_routines_that_it_knows(self):
        self.preloaded(self.built(SOURCE), preload=self.library_built_for(major(job.MPI) - 1))
        self.assert_one_leak(places(SOURCE, "BLAME"))

    def test_older_back_end_takes_no_request_that_it_missed_for_stale(self):
        self.preloaded(self.built(SOURCE), "newest_routine",
                       preload=self.library_built_for(major(job.MPI) - 1))
        self.assert_one_leak(places(SOURCE, "BLAME"))
        self.assertIn("build mpireq with this MPI's mpicc", self.view()["notes"][0]["text"])

    def test_older_back_end_checks_buffers(self):
        source = job.TESTS / "cases/bug_send_buffer_reused.c"
        found = []
        for preload in [job.LIBRARY], self.library_built_for(major(job.MPI) - 1):
            self.output = self.folder / f"out{len(found)}"
            self.preloaded(self.built(source, "-w"), preload=preload, MPIREQ_CHECK=1,
                           MPIREQ_WATCHPOINTS=0)
            found.append([(each["check"], each["count"]) for each in self.view()["findings"]])
        self.assertEqual((found[1], found[1][0][0]), (found[0], "buffer-modified"))

    def test_routines_choose_the_back_end_and_names_do_not(self):
        fitting = BACK_ENDS / f"{job.MPI}.so"
        others = set(BACK_ENDS.glob(f"{FAMILY}-*.so")) - {fitting}
        if not others or not fitting.exists():
            self.skipTest("this build has no two back ends to choose from")
        library = self.library_with([])
        (self.folder / f"lib/mpireq/{FAMILY}-0.1.so").symlink_to(fitting)
        (self.folder / f"lib/mpireq/{job.MPI}.so").symlink_to(min(others))
        done = self.preloaded(self.built(SOURCE), ranks=1, preload=library, LD_DEBUG="files")
        self.assertEqual(set(re.findall(r"lib/mpireq/(\S+)\.so", done.stderr)), {f"{FAMILY}-0.1"})

    def test_newer_back_end(self):
        self.preloaded(self.built(SOURCE), "newest_routine",
                       preload=self.library_built_for(major(job.MPI) + 1))
        self.assert_one_leak(places(SOURCE, "BLAME"))


job.main()
