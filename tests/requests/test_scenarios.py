"""Runs the scenarios of one program, and holds each to the result that its // comments give:

EXPECT CHECK SEVERITY COUNT   a finding whose stack starts at this line; no other may appear
                              (COUNT may end in +)
RELATED ROLE                  some finding has a related stack with this role, starting here
COUNTS NAME=VALUE ...         of rank 0's requests
RANKS N                       if not 1
ERRONEOUS                     MPI may refuse the program or end it, so neither is judged
FAILS                         MPI fails a call, so there is an mpi-error, at any line
MPI4                          needs partitioned calls and persistent collectives
DEFAULT_MODE                  is not also run under --check
ONLY PREFIX ...               of the names of the MPIs that it runs on
EXCEPT SUFFIX                 of the name of an MPI that it does not run on
"""

import re
import sys
from pathlib import Path

from support.job import MPI, JobTest, main

SOURCE = Path(__file__).parent / "programs" / sys.argv.pop(1)
# What an erroneous program leaves behind depends on where its MPI stops it.
REFUSALS = {"mpi-error", "bad-argument"}
AFTERMATH = {"mpi-error", "crash", "rma-epoch", "leak", "unfreed", "unmatched"}
# Now and then MPICH 5, which also provides the standard ABI, fails to end the other ranks after a
# fatal error, even without mpireq.
if MPI.startswith(("mpich-5", "mpiabi")):
    AFTERMATH.add("stall")


def scenarios():
    """Each one's name, and its lines by number."""
    lines = None
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        if match := re.match(r"SCENARIO\((\w+)\)", line):
            lines = {}
            name = match[1]
        if lines is not None:
            lines[number] = line
            if line == "}":
                yield name, lines
                lines = None


def marks(lines, pattern):
    return [(number, *match.groups()) for number, line in lines.items()
            if (match := re.search(rf"//.*\b{pattern}", line))]


def runs_here(lines):
    if marks(lines, "MPI4") and MPI.startswith(("openmpi-4", "mpich-3")):
        return False
    if any(MPI.endswith(name) for _, name in marks(lines, r"EXCEPT (\w+)")):
        return False
    return all(MPI.startswith(tuple(names.split())) for _, names in marks(lines, "ONLY (.*)"))


class Scenarios(JobTest):
    def test_each(self):
        program = self.compile(SOURCE, "-O0")
        for name, lines in scenarios():
            both_modes = not marks(lines, "(?:DEFAULT_MODE|ERRONEOUS|ONLY)")
            for options in [[], ["--check"]] if both_modes else [[]]:
                if runs_here(lines):
                    with self.subTest(name, options=options):
                        self.output = self.folder / "".join([name, *options])
                        self.judge(program, name, lines, options)

    def judge(self, program, name, lines, options):
        erroneous = bool(marks(lines, "ERRONEOUS"))
        ranks = max([int(count) for _, count in marks(lines, r"RANKS (\d+)")], default=1)
        limit = ["--timeout", "20" if erroneous else "60"]
        self.execute(self.tracked(program, name, ranks=ranks, options=[*options, *limit]),
                     status=None if erroneous else 0)
        run = self.view()

        findings = run["findings"]
        if marks(lines, "FAILS"):
            self.assertTrue(REFUSALS & {finding["check"] for finding in findings})
        ignored = AFTERMATH if erroneous else REFUSALS if marks(lines, "FAILS") else set()
        found = {(finding["stack"][0]["line"], finding["check"], finding["severity"]):
                 finding["count"] for finding in findings if finding["check"] not in ignored}
        expected = marks(lines, r"EXPECT (\S+) (\w+) (\d+)(\+?)")
        self.assertEqual(sorted(found), [mark[:3] for mark in expected])
        for *key, count, or_more in expected:
            compare = self.assertGreaterEqual if or_more else self.assertEqual
            compare(found[tuple(key)], int(count))

        related = [(other["stack"][0]["line"], other["role"])
                   for finding in findings for other in finding["related"]]
        for mark in marks(lines, r"RELATED (\w+)"):
            self.assertIn(mark, related)
        for _, counts in marks(lines, "COUNTS (.*)"):
            wanted = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", counts)}
            self.assertEqual({key: run["ranks"][0]["requests"][key] for key in wanted}, wanted)


if __name__ == "__main__":
    main()
