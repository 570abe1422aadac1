"""rma-epoch, rma-range, and bad-argument for one-sided calls and files, in real jobs."""

import json
import re
import unittest

from support.job import OPEN_MPI, SYSTEM, TESTS, main, marked_lines, thorough
from support.preloaded import PreloadedTest

HERE = TESTS / "one_sided"
EXPECTATION = re.compile(r" *(?://|!|#) (rma-\w+|bad-argument)( warning)?: (.*)")
# Some others lack mpi_f08, or make no window for a single rank.
on_system_mpich = unittest.skipUnless(SYSTEM and not OPEN_MPI, "only on the system's MPICH")


def line_of(finding):
    return finding["stack"][0]["line"]


def summary(view):
    return sorted((line_of(each), each["check"]) for each in view["findings"])


class OneSided(PreloadedTest):
    def assert_finds_what_it_says(self, source, *command, may_crash=False):
        self.execute(self.tracked(*(command or [self.built(source)])),
                     status=None if may_crash else 0)
        view = self.view()
        view["findings"] = [each for each in view["findings"] if each["check"] != "crash"]
        expected = {number: match.groups()
                    for number, line in enumerate(source.read_text().splitlines(), 2)
                    if (match := EXPECTATION.match(line))}
        self.assertEqual(summary(view), [(line, each[0]) for line, each in expected.items()])
        for finding in view["findings"]:
            check, warning, words = expected[line_of(finding)]
            self.assertRegex(f"{finding['message']} {finding['hint']}", words)
            # A bad argument that MPI refuses, and the program survives, is a warning.
            if warning or check != "bad-argument" or not finding["details"]:
                self.assertEqual(finding["severity"], "warning" if warning else "error", words)

    def assert_nothing_found(self, scenario):
        self.execute(self.tracked(self.built(HERE / "correct.c"), scenario))
        view = self.view()
        self.assertEqual((view["findings"], view["notes"]), ([], []))

    def test_near_misses(self):
        self.assert_nothing_found("one_after_another")

    def test_threads(self):
        self.assert_nothing_found("threads")

    # What a library does after each of these faults is its own affair.
    @thorough
    def test_epochs(self):
        # MPICH over UCX aborts in MPI_Finalize if a window is left.
        self.assert_finds_what_it_says(HERE / "epochs.c", may_crash=True)

    @thorough
    def test_ranges_and_arguments(self):
        self.assert_finds_what_it_says(HERE / "arguments.c")

    @on_system_mpich
    def test_fortran(self):
        self.assert_finds_what_it_says(HERE / "bindings.f90")

    def test_python(self):
        self.require_system_mpi4py()
        self.assert_finds_what_it_says(HERE / "objects.py", "/usr/bin/python3", HERE / "objects.py")

    def test_a_flush_of_the_wrong_rank(self):
        source = TESTS / "cases/bug_flush_unlocked.c"
        self.execute(self.tracked(self.built(source)), status=None)
        (finding,) = self.view()["findings"]
        self.assertEqual((finding["check"], finding["ranks"], [line_of(finding)]),
                         ("rma-epoch", [0], marked_lines(source)))
        self.assertEqual([line_of(each) for each in finding["related"]],
                         marked_lines(source, "MPI_Win_lock("))

    def test_an_access_that_ends_the_job_is_one_finding(self):
        source = HERE / "endings.c"
        self.execute(self.tracked(self.built(source), "fatal"), status=None)
        view = self.view()
        self.assertEqual(summary(view), [(*marked_lines(source, "FATAL"), "rma-range")])
        window = view["findings"][0]["related"][0]
        self.assertEqual((window["ranks"], line_of(window)),
                         ([1], *marked_lines(source, "MPI_Win_allocate")))

    def notes_among_many(self, scenario):
        source = HERE / "endings.c"
        self.execute(self.tracked(self.built(source), scenario, ranks=1))
        view = self.view()
        self.assertEqual(summary(view),
                         [(line, "rma-range") for line in marked_lines(source, "AMONG MANY")])
        return " ".join(note["text"] for note in view["notes"])

    @on_system_mpich
    def test_the_first_and_the_latest_windows_are_kept(self):
        self.assertIn("did not check every window", self.notes_among_many("many"))
        (report,) = self.output.glob("rank-*.json")
        self.assertEqual(len(json.loads(report.read_text())["windows"]), 16 + 256)

    @on_system_mpich
    def test_freed_windows_give_way_at_the_limit(self):
        self.assertIn("did not check every access", self.notes_among_many("past_the_limit"))


if __name__ == "__main__":
    main()
