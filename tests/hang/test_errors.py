"""Calls that MPI refuses, fatally or not."""

import re

from hung import HangTest, line_in, line_of, standing
from support import job
from support.job import own_lines, thorough

# Where MPI_TAG_UB is the largest int, the program sends a negative tag instead.
CAUSES = {"large_tag": r"tag = (\d+, which is above MPI_TAG_UB, \d+ here|-7, which is negative)",
          "bad_rank": "dest = 2, but MPI_COMM_WORLD has ranks 0 to 1",
          "short_wait": "truncated",
          "short_waitall": "truncated"}
WAITALL = job.TESTS / "cases/bug_truncated_waitall.c"


class Errors(HangTest):
    def check(self, finding, case, severity):
        check = "mpi-error" if case.startswith("short") else "bad-argument"
        self.assertEqual((finding["check"], finding["severity"], finding["ranks"],
                          line_in(finding)),
                         (check, severity, [1], line_of("errors", f"{case} fails")))
        self.assertRegex(finding["message"], CAUSES[case])
        words = "" if job.MPI.startswith("mpiabi") else r": \w+"  # there MPI's are of other classes
        self.assertRegex(" ".join([finding["message"], *finding["details"]]),
                         rf"\(MPI_ERR_(TAG|RANK|TRUNCATE){words}")
        if case.startswith("short"):
            self.assertIn(line_of("errors", f"{case} creates"), map(line_in, finding["related"]))

    def fatal(self, case):
        self.launch("errors", case)
        report = self.release_to_fail()
        (finding,) = report["findings"]
        self.check(finding, case, "error")
        self.assertEqual(standing(report)["failed_first"], [1])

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
            """Alone, since a launcher, or Open MPI 4's daemon, may lose a rank's last words."""
            done = self.execute([*self.inside(preload, OMPI_MCA_ess_singleton_isolated=1),
                                 self.program("errors"), "bad_rank_alone"], status=None)
            self.assertEqual(own_lines(done.stderr), [])
            words = re.search("Invalid rank has value 1.*|MPI_ERR_RANK: invalid rank", done.stderr)
            return words[0], done.returncode

        self.fatal("bad_rank")
        self.assertEqual(outcome(job.LIBRARY), outcome(""))

    def test_a_class_with_no_words_of_ours(self):
        self.execute([*self.inside(), self.program("errors"), "no_room_alone"], status=None)
        (finding,) = self.view()["findings"]
        self.assertRegex(finding["message"], r"MPI_Bsend failed.* ended the job: MPI_ERR_BUFFER")

    def truncated_waitall(self, statuses, check):
        source = self.folder / f"{statuses}.c"
        text = WAITALL.read_text()
        source.write_text(text.replace("requests, statuses", f"requests, {statuses}"))
        self.output = self.folder / f"{statuses}{check}"
        self.job = self.start([*job.launcher(2), *self.inside(MPIREQ_CHECK=check),
                               self.built(source, "-w")])
        (finding,) = self.release_to_fail()["findings"]
        return finding, [(each["role"], line_in(each)) for each in finding["related"]]

    def test_the_receive_that_failed_is_named(self):
        created = ("created", *job.marked_lines(WAITALL))
        finding, related = self.truncated_waitall("statuses", 0)
        self.assertEqual((related, finding["arguments"]["tag"]), ([created], 2))
        _, related = self.truncated_waitall("MPI_STATUSES_IGNORE", 0)
        self.assertIn(created, related)
        if job.OPEN_MPI or job.MPI == "mpich-4.0.2":  # Later ones leave no trace of it.
            self.assertEqual(related, [created])

    def test_check_names_the_sender_too(self):
        for statuses in "statuses", "MPI_STATUSES_IGNORE":
            finding, related = self.truncated_waitall(statuses, 1)
            self.assertEqual(related, [("created", *job.marked_lines(WAITALL)),
                                       ("sent", *job.marked_lines(WAITALL, "MPI_Send"))])
            self.assertEqual(finding["details"], ["the message that was sent has 64 bytes"])

    def test_a_misuse_that_mpi_refuses_is_one_finding(self):
        for check in 0, 1:
            self.output = self.folder / f"out{check}"
            self.execute([*self.inside(MPIREQ_CHECK=check), self.program("errors"),
                          "null_start_alone"], status=None)
            (finding,) = self.view()["findings"]
            self.assertEqual(finding["check"], "bad-start")
            self.assertIn("MPI refused the call, and ended the job (MPI_ERR_REQUEST",
                          finding["details"][0])
        (self.folder / "known").write_text("mpi-error:MPI_Start\n")
        self.assertEqual(self.view("--suppressions", "known")["findings"], [])


if __name__ == "__main__":
    job.main()
