"""The stacks of ranks that are stuck, inside MPI or not."""

import ctypes
import functools
import os
import platform
import struct

from hung import PROGRAMS, HangTest, line_of
from support import job
from support.job import once
from support.rank_reports import await_reports, lines_of, reports_in

line = functools.partial(line_of, "stacks")
STALL = {"MPIREQ_STALL": "0.3"}


def has_perf_events():
    """Asks for the task clock of this thread, in user mode."""
    event = ctypes.create_string_buffer(struct.pack("IIQ24xQ", 1, 64, 1, 0b1100001), 64)
    number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
    file = ctypes.CDLL(None).syscall(number, event, 0, -1, -1, 0)
    if file >= 0:
        os.close(file)
    with open("/proc/self/status") as status:
        return file >= 0 and "Seccomp:\t0\n" in status


def motions(report):
    return [stack["motion"] for stack in report.get("stacks", [])]


class Stacks(HangTest):
    def stacks_program(self):
        """Unoptimised code is the harder case: it needs the frame pointer."""
        return self.built(PROGRAMS / "stacks.c", "-O0", "-fopenmp")

    def begin(self, *arguments, ranks=1, **variables):
        self.job = self.start([*job.launcher(ranks), *self.inside(**variables),
                               self.stacks_program(), *arguments])

    def until(self, condition, what):
        """Of the last rank that has a report."""
        return await_reports(self, self.job, lambda reports: condition(reports[-1]), what)[-1]

    def lines(self, report):
        return [lines_of(report, stack, self.stacks_program()) for stack in report["stacks"]]

    def require_perf_events(self):
        if not has_perf_events():
            self.skipTest("perf_event_open is forbidden here")

    def require_helper(self):
        if platform.machine() != "x86_64":
            self.skipTest("only x86-64 has the ptrace helper")

    def assert_spins(self, report):
        self.assertEqual(self.lines(report)[0][:2], [line("spins"), line("calls spin")])
        self.assertEqual((report["stacks"][0]["id"], report["stacks"][0]["motion"]),
                         (report["pid"], "moving"))

    @job.thorough
    def test_both_ranks_are_at_their_lines_with_no_request(self):
        self.require_perf_events()
        source = job.TESTS / "cases/bug_stuck_in_loop.c"
        program = self.compile(source)
        self.job = self.start([*job.launcher(2), *self.inside(), program])
        waiting, looping = await_reports(
            self, self.job, lambda seen: sum("stacks" in each for each in seen) == 2, "stacks")
        (blamed,) = job.marked_lines(source)
        self.assertEqual(lines_of(looping, looping["stacks"][0], program), [blamed])
        self.assertEqual(lines_of(waiting, waiting["stacks"][0], program), [blamed + 8])
        self.assertEqual([(each["motion"], each["current"]) for each in looping["stacks"]],
                         [("moving", True)])

    @once
    def test_timeout_asks_for_them(self):
        self.require_helper()
        self.execute(self.tracked(self.stacks_program(), "loop", "no_perf", ranks=1,
                                  options=["--timeout", "4"]), status=124)
        self.assert_spins(reports_in(self.output)[0])
        self.assertEqual(list(self.output.glob(".*.stacks")), [])

    @once
    def test_a_stalled_rank_asks_the_others_and_says_that_ptrace_is_forbidden(self):
        self.require_helper()
        rank = [*self.inside(**STALL), self.stacks_program(), "loop"]
        self.job = self.start([*job.launcher(1), *rank, "no_ptrace", ":",
                               "-n", 1, *rank, "no_perf"])
        stalled, looping = await_reports(
            self, self.job, lambda seen: len(seen) == 2 and "ptrace" in str(seen[0]["notes"])
            and len(motions(seen[1])) == 2, "the note, and rank 1's stacks")
        self.assertEqual(sum("ptrace" in note for note in stalled["notes"]), 1)
        self.assertNotIn(stalled["pid"], [stack["id"] for stack in stalled.get("stacks", [])])
        self.assert_spins(looping)
        self.release()

    @once
    def test_watch_asks_for_them_and_no_call_is_cut_short(self):
        self.require_helper()
        self.begin("blocked", "no_perf")
        self.start([job.VIEW, "--watch", self.output])
        report = self.until(lambda report: len(motions(report)) == 8, "the stacks of all threads")
        lines = self.lines(report)
        found = {each[0]: motion for each, motion in zip(lines[1:], motions(report)[1:])}
        calls = ["poll", "epoll_wait", "read", "write", "recv", "sigtimedwait"]
        self.assertEqual(found, {line("spins"): "moving",
                                 **{line(f"in {call}"): "blocked" for call in calls}})
        self.assertIn([line("in poll"), line("calls poll_for_go")], lines)
        self.assertEqual(self.release()[0], "helper\n")

    @once
    def test_no_helper_without_a_request(self):
        self.begin("blocked", "no_perf")
        report = self.until(lambda report: motions(report), "the stacks of blocked threads")
        self.assertGreaterEqual(motions(report).count("blocked"), 6)
        self.assertNotIn("ptrace", str(report["notes"]))
        self.assertEqual(self.release()[0], "no helper\n")

    @once
    def test_idle_pool_is_parked_until_the_rank_goes_on(self):
        self.begin("idle_pool", "no_ptrace", OMP_WAIT_POLICY="passive")
        report = self.until(lambda report: motions(report).count("parked") == 2, "parked threads")
        self.assertTrue(all(stack.get("current") for stack in report["stacks"]))
        (self.folder / "end_thread").touch()
        self.until(lambda report: [stack.get("current") for stack in report.get("stacks", [])
                                   if stack["motion"] == "parked"] == [True] * 2
                   and report["program_threads"] == 3 >= len(report["stacks"]), "a new sampling")
        (self.folder / "go_on").touch()
        report = self.until(lambda report: "MPI_Barrier" in str(report["sites"])
                            and "current" not in report["stacks"][-1], "more MPI calls")
        self.assertEqual([stack.get("current") for stack in report["stacks"][-2:]], [None] * 2)
        self.release()

    @once
    def test_spinning_pool_is_parked_and_a_working_one_is_not(self):
        self.require_perf_events()
        self.begin("idle_pool", OMP_WAIT_POLICY="active", GOMP_SPINCOUNT="infinite")
        self.until(lambda report: motions(report).count("parked") == 2, "parked threads")
        job.kill_tree(self.job)
        self.output = self.folder / "busy"
        self.begin("busy_pool")
        report = self.until(lambda report: len(motions(report)) == 2, "both threads")
        self.assertEqual(motions(report)[1], "moving")

    @once
    def test_turned_off(self):
        self.begin("loop", "no_perf", ranks=2, MPIREQ_STACKS="0", **STALL)
        reports = await_reports(self, self.job, lambda reports: any(
            thread.get("idle_ns", 0) > 1.5e9 for thread in reports[0].get("threads", [])),
            "a stall")
        self.assertEqual([motions(report) for report in reports], [[], []])
        self.assertEqual(self.release()[0].count("no helper"), 2)


job.main()
