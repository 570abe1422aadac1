"""A rank that stands past --stall says so once, and only a few ranks of a job do."""

import signal

from hung import HangTest, findings, line_in, line_of, stood
from support import job
from support.job import once, own_lines


class Stalls(HangTest):
    def test_in_a_call_and_in_a_polling_loop(self):
        self.launch("slow", "polling", MPIREQ_STALL="0.3")
        self.look_until(lambda report: stood(report, [0, 1], 1), "several periods of --stall")
        lines = [line for line in own_lines(self.release()[1]) if "[stall]" in line]
        polling = [line for line in lines if "while polling with MPI_Test" in line]
        blocked = [line for line in lines if "rank 1: no progress for 0.3 s in MPI_Recv" in line]
        self.assertEqual((len(lines), len(polling), len(blocked)), (2, 1, 1), lines)
        stalls = {finding["routine"]: finding for finding in findings(self.view(), "stall")}
        self.assertEqual(line_in(stalls["MPI_Test"]), line_of("slow", "polling polls"))
        self.assertEqual((stalls["MPI_Recv"]["severity"], stalls["MPI_Recv"]["count"]),
                         ("warning", 1))

    @once
    def test_no_flood(self):
        self.launch("slow", "long_collective", ranks=16, MPIREQ_STALL="0.2")
        self.look_until(lambda report: [len(finding["ranks"]) for finding in report["findings"]]
                        == [16], "every rank to stall")
        lines = [line for line in own_lines(self.release()[1]) if "[stall]" in line]
        self.assertEqual(len(lines), 8)

    @once
    def test_no_flood_without_a_folder_to_take_turns_in(self):
        self.output.touch()
        states = self.folder / "states"
        self.launch("slow", "long_collective", ranks=9, MPIREQ_STALL="0.2", MPIREQ_STATE_DIR=states)
        self.output = states
        self.look_until(lambda report: [len(finding["ranks"]) for finding in report["findings"]]
                        == [9], "every rank to stall")
        self.assertEqual(self.release()[1].count("[stall]; see:"), 8)

    @once
    def test_a_stalled_rank_writes_its_state_through(self):
        for seconds, synced in ("0", False), ("0.2", True):
            self.output = self.folder / f"out{seconds}"
            (self.folder / "go").unlink(missing_ok=True)
            self.launch("slow", "late_rank", preload=self.preload_with("hears_sync"),
                        MPIREQ_STALL=seconds)
            self.look_until(lambda report: stood(report, [0], 0.5), "rank 0 to stand")
            self.assertEqual("[stall]" in self.release()[1], synced)
            self.assertEqual((self.folder / "synced").exists(), synced)

    @once
    def test_only_a_job_that_was_ended_gets_stalls_from_the_viewer(self):
        self.launch("slow", "late_rank")
        running = self.look_until(lambda report: stood(report, [0], 0.6), "rank 0 to stand")
        self.assertEqual(self.signal_ranks(running, signal.SIGTERM)["findings"], [])
        ended = self.view("--ended")
        (stall,) = ended["findings"]
        self.assertEqual((stall["check"], stall["ranks"], stall["routine"]),
                         ("stall", [0], "MPI_Barrier"))
        self.assertEqual(ended["jobs"][0]["standing"]["failed_first"], [])


if __name__ == "__main__":
    job.main()
