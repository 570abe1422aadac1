"""A fatal signal is a finding if it ends the rank, and changes nothing either way."""

from crashed import CASES, HERE, CrashTest
from support import job
from support.job import marked_lines, once, thorough

FAULTS = HERE / "faults.c"
SURVIVALS = HERE / "survivals.c"
NULL = "died of SIGSEGV at address 0x0, most likely through a null pointer"


class Crashes(CrashTest):
    def crashes(self, scenario, words, mark=None, run=None):
        with self.subTest(scenario):
            (run or self.run_as_bare)(self.built(FAULTS), scenario)
            self.assert_crash(FAULTS, marked_lines(FAULTS, f"/* {mark or scenario} */"), words)

    def test_the_summary_starts_with_the_rank_and_the_function(self):
        source = CASES / "bug_crash_in_compute.c"
        # Otherwise GCC's debug information gives the load to the caller's line.
        program = self.built(source, "-fno-inline", "-fno-ipa-sra")
        done = self.execute(self.tracked(program), status=None)
        summary = done.stderr[done.stderr.index("error: "):]
        self.assertRegex(summary, r"^error: the rank died of SIGSEGV[^[]*\[crash\]\n"
                                  r"  on rank 1\n  in first at .*bug_crash_in_compute.c:5\n")
        self.assertIn("rank 1 died of SIGSEGV", " ".join(summary.split()))
        view = self.view()
        self.assert_crash(source, marked_lines(source), NULL, view, rank=1)
        self.assertEqual(view["jobs"][0]["standing"]["failed_first"], [1])
        self.assertEqual([rank["crash"] for rank in view["ranks"]], ["", "SIGSEGV"])
        self.assertNotIn("crash", [row["routine"] for row in view["routines"] + view["sites"]])

    @thorough
    def test_mpi_prints_the_same_and_the_copy_has_the_finding(self):
        self.crashes("in_callback", NULL)
        copies = self.view_copies()
        self.assert_crash(FAULTS, marked_lines(FAULTS, "/* in_callback */"), NULL, copies)
        self.assertEqual(copies["jobs"][0]["standing"]["failed_first"], [0])

    @thorough
    def test_under_the_handlers_of_mpi(self):
        self.crashes("overflows", "SIGSEGV at address 0x.*stack overflow", run=self.run_alone)
        self.crashes("asserts", "died of SIGABRT$", run=self.run_alone)
        self.crashes("inside_mpi", "inside MPI_Allreduce.* 0x8", run=self.run_alone)

    @once
    def test_other_faults(self):
        self.crashes("raises", "died of SIGFPE$", run=self.run_alone)
        self.crashes("inside_unwrapped", "SIGSEGV at address 0x8", run=self.run_alone)
        self.crashes("calls_null", NULL, run=self.run_alone)
        if not job.OPEN_MPI:  # whose own handler hangs there, without mpireq too
            self.crashes("inside_malloc", "SIGABRT")
        self.crashes("overflows_in_thread", "stack overflow", "overflows")
        self.crashes("overflows_in_later_thread", "stack overflow", "overflows")

    @once
    def test_handlers_that_end_the_rank(self):
        for way in "exits", "leaves", "aborts", "gets_past_us":
            self.crashes(f"handler_{way}", NULL, "handler")
        self.crashes("handler_aborts_job", NULL, "handler", run=self.run_alone)
        self.crashes("handler_faults", NULL)
        self.crashes("abort_handler_returns", "SIGABRT")

    @once
    def test_a_lock_that_is_never_released_costs_only_the_stack(self):
        self.run_as_bare(self.built(FAULTS), "thread_holds_loader")
        self.assert_crash(FAULTS, [], NULL)

    @once
    def test_address_sanitizer_still_reports(self):
        program = self.built(FAULTS, "-fsanitize=address", name="sanitized")
        done = self.run_alone(program, "in_callback", UCX_HANDLE_ERRORS="none",
                              UCX_ERROR_SIGNALS="", HFI_NO_BACKTRACE=1, IPATH_NO_BACKTRACE=1,
                              ASAN_OPTIONS="symbolize=0")
        self.assertIn("AddressSanitizer: SEGV on unknown address", done.stderr)
        self.assert_crash(FAULTS, marked_lines(FAULTS, "/* in_callback */"), NULL)


class NoCrashes(CrashTest):
    def survives(self, scenario):
        self.assertIn("survived", self.run_as_bare(self.built(SURVIVALS), scenario).stdout)
        self.assertEqual(self.checks(), [])
        self.assertEqual(self.view()["ranks"][0]["crash"], "")

    @thorough
    def test_handled_signals(self):
        self.survives("threads_finalize")

    @once
    def test_handled_signals_and_then_a_sudden_end(self):
        self.survives("threads_are_killed")
        self.survives("threads_leave")
        self.survives("threads_are_terminated_in_a_handler")

    @once
    def test_a_signal_from_another_process(self):
        done = self.run_as_bare(self.built(SURVIVALS), "is_sent_a_signal")
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(self.checks(), [])

    @once
    def test_turned_off(self):
        self.run_alone(self.built(FAULTS), "asserts", MPIREQ_STACKS=0)
        self.assertEqual(self.checks(), [])
        command = self.built(SURVIVALS), "shows_handlers"
        off = self.run_as_bare(*command, MPIREQ_STACKS=0)
        self.assertNotEqual(self.run_alone(*command).stdout, off.stdout)


if __name__ == "__main__":
    job.main()
