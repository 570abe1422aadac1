"""Trouble with the folder costs one line, never the job."""

import select
import shutil

from hung import HangTest
from support import job
from support.job import once, own_lines


@once
class Files(HangTest):
    def one_line(self, words):
        out, errors = self.release()
        self.assertEqual(out, "done\n")
        self.assertEqual([words in line for line in own_lines(errors)], [True], errors)

    def await_line(self):
        """The state is copied now and then, so the trouble shows a while after it has grown."""
        self.wait_until(lambda: select.select([self.job.stderr], [], [], 0)[0], "a line")

    def reports_are_whole(self):
        self.assertEqual([(rank["end"], rank["requests"]["created"], rank["requests"]["live"])
                          for rank in self.view()["ranks"]], [("finalized", 80002, 0)] * 2)

    def small_disk(self, size):
        disk = self.folder / "disk"
        disk.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", disk]
        if self.execute(mount, status=None).returncode != 0:
            self.missing("the right to mount file systems")
        self.addCleanup(self.execute, ["umount", "--lazy", disk])
        return disk

    def test_disk_full_from_the_start(self):
        self.output = self.small_disk("4k")
        (self.output / "filler").write_bytes(bytes(4096))
        self.launch("work", "grows")
        self.one_line("No space left on device")

    def test_disk_fills_up(self):
        self.launch("work", "grows_and_stays", MPIREQ_STATE_DIR=self.small_disk("600k"))
        self.await_line()
        self.one_line("could not grow (No space left on device)")
        self.reports_are_whole()

    def test_limit_on_file_size(self):
        self.launch("work", "grows_under_limit")
        self.await_line()
        self.one_line("could not grow (File too large)")
        self.reports_are_whole()

    def test_folder_removed(self):
        self.launch("work", "grows")
        self.look_until(lambda report: True, "the ranks to start")
        shutil.rmtree(self.output)
        out, errors = self.release()
        self.assertEqual((out, own_lines(errors)), ("done\n", []))
        self.reports_are_whole()

    def test_folder_replaced_by_a_file(self):
        self.launch("work", "grows_and_lingers")
        self.look_until(lambda report: True, "the ranks to start")
        shutil.rmtree(self.output)
        self.output.touch()
        self.one_line("cannot write a report")

    def test_no_shared_mappings(self):
        self.launch("work", "grows", preload=self.preload_with("no_shared_mappings"),
                    UCX_MEM_EVENTS="no")
        self.look_until(lambda report: all(rank["requests"]["created"] for rank in report["ranks"]),
                        "the copies of the states")
        out, errors = self.release()
        self.assertEqual((out, own_lines(errors)), ("done\n", []))
        self.reports_are_whole()


if __name__ == "__main__":
    job.main()
