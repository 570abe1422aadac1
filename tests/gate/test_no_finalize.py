"""no-finalize, and the ways to end that are none. Most run alone, so no launcher has a say."""

import unittest

from support import job
from support.job import TESTS, VIEW
from support.preloaded import PreloadedTest, place_of, places

ENDS = TESTS / "safety/ends.c"


class NoFinalize(PreloadedTest):
    def found(self):
        return {(each["check"], each["severity"], place_of(each["stack"]))
                for each in self.view()["findings"]}

    def ending(self, scenario):
        self.output = self.folder / scenario
        done = self.execute([*self.inside(), self.built(ENDS, "-fno-optimize-sibling-calls"),
                             scenario])
        found = self.found()
        if not found or scenario == "calls_exit":
            self.assertEqual("there are findings" in done.stderr, bool(found), done.stderr)
        return found

    def test_return_from_main(self):
        source = TESTS / "cases/bug_leak_without_finalize.c"
        self.execute(self.tracked(self.built(source)), status=None)
        self.assertEqual(self.found(), {("leak", "error", *places(source, "BLAME")),
                                        ("no-finalize", "error", *places(source, "MPI_Barrier"))})
        self.execute([VIEW, "--fail-on", "error", self.output], status=1)

    def test_exit(self):
        self.assertEqual(self.ending("calls_exit"),
                         {("leak", "error", *places(ENDS, "left active")),
                          ("no-finalize", "error", *places(ENDS, "exits here"))})
        self.assertEqual(self.view()["pending"], [])
        (self.folder / "known").write_text("leak:main\nno-finalize:main\n")
        shown = self.execute([VIEW, "--fail-on", "warning", "--suppressions", "known", self.output])
        self.assertNotIn("the job failed", shown.stdout)

    def test_exit_in_an_error_handler(self):
        self.assertEqual({each for each in self.ending("exits_on_an_error")
                          if each[0] != "bad-argument"},
                         {("no-finalize", "error", *places(ENDS, "in a handler"))})

    @unittest.skipUnless(job.MPI.startswith(("mpich-5", "mpiabi")), "no session can follow there")
    def test_session_after_finalize(self):
        self.assertEqual(self.ending("leaks_in_a_later_session"),
                         {(check, "error", *places(ENDS, "of the session"))
                          for check in ("leak", "no-finalize")})

    def test_with_no_other_call(self):
        self.assertEqual(self.ending("returns_at_once"),
                         {("no-finalize", "error", *places(ENDS, "starts here"))})

    def test_late_finalize(self):
        for scenario in "finalizes_at_exit", "finalizes_in_a_destructor":
            self.assertEqual(self.ending(scenario), set())
            self.assertEqual(self.view()["ranks"][0]["end"], "finalized")

    def test_an_end_that_is_not_the_ranks_choice_is_no_finding_and_no_pass(self):
        for scenario in "exits_on_a_signal", "vanishes":
            self.assertEqual(self.ending(scenario), set())
            shown = self.execute([VIEW, "--fail-on", "error", self.output], status=1)
            self.assertIn("rank 0 ended before the check for leaks", shown.stderr)
            self.assertNotIn("no findings", shown.stdout)


job.main()
