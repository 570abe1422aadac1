"""Calls that MPI refuses, fatally or not."""

import re

from hung import HangTest, line_in, line_of, standing, thorough
from support import job
from support.job import own_lines

# Where MPI_TAG_UB is the largest int, the program sends a negative tag instead.
CAUSES = {"large_tag": r"tag \d+ is above MPI_TAG_UB, which is \d+ here|tag -7 is negative",
          "bad_rank": "rank 2 is out of range: MPI_COMM_WORLD has ranks 0 to 1",
          "short_wait": "truncated",
          "short_waitall": "truncated"}


class Errors(HangTest):
    def check(self, finding, case, severity):
        self.assertEqual((finding["check"], finding["severity"], finding["ranks"],
                          line_in(finding)),
                         ("mpi-error", severity, [1], line_of("errors", f"{case} fails")))
        self.assertRegex(finding["message"], CAUSES[case])
        if case.startswith("short"):
            self.assertIn(line_of("errors", f"{case} creates"), map(line_in, finding["related"]))

    def fatal(self, case):
        self.launch("errors", case)
        _, errors = self.release(status=None)
        report = self.final_report()
        (finding,) = report["findings"]
        self.check(finding, case, "error")
        self.assertEqual(standing(report)["failed_first"], [1])
        return errors

    def test_returned_errors(self):
        self.launch("errors", "all_returned")
        self.release()
        found = sorted(self.view()["findings"], key=line_in)
        self.assertEqual(len(found), len(CAUSES), found)
        for finding, case in zip(found, CAUSES):
            self.check(finding, case, "warning")
        self.assertEqual([len(finding["related"]) for finding in found], [0, 0, 1, 1])

    @thorough
    def test_fatal_tag(self):
        self.fatal("large_tag")

    def test_fatal_truncation_in_wait(self):
        self.fatal("short_wait")

    def test_fatal_truncation_in_waitall(self):
        self.fatal("short_waitall")

    def test_fatal_rank_leaves_the_message_and_the_status_of_mpi(self):
        def outcome(preload):
            # Launchers lose a dying rank's last words at times, or report the kill of its peer.
            for _ in range(10):
                self.launch("errors", "bad_rank", preload=preload)
                _, errors = self.release(status=None)
                self.assertEqual(own_lines(errors), [])
                words = re.search("Invalid rank has value 2.*|MPI_ERR_RANK: invalid rank", errors)
                if words and self.job.returncode != 9:
                    return words[0], self.job.returncode
            self.fail(errors)

        self.fatal("bad_rank")
        self.assertEqual(outcome(job.LIBRARY), outcome(""))


if __name__ == "__main__":
    job.main()
