"""collective-mismatch in real jobs."""

import json

from support.job import MPI, TESTS, VIEW, kill_tree, main, marked_lines, once, thorough
from support.preloaded import PreloadedTest

FAULTY = TESTS / "collectives/faulty.c"
CORRECT = TESTS / "collectives/correct.c"


def line_of(mark):
    (line,) = marked_lines(FAULTY, f"/* {mark} */")
    return line


def summary(finding):
    return finding["stack"][0]["line"], finding["severity"], finding["ranks"], finding["message"]


class Jobs(PreloadedTest):
    def findings(self, source, *arguments, status=0, ranks=2):
        self.execute(self.tracked(self.built(source), *arguments, ranks=ranks), status=status)
        return self.view()["findings"]

    def test_near_misses(self):
        self.assertEqual(self.findings(CORRECT, "near_misses"), [])

    def test_each_kind_is_found_at_its_line(self):
        if MPI == "mpich-3.4.3":
            self.skipTest("it hangs on one of these faults")
        found = self.findings(FAULTY, "survived")
        expected = {
            "op": "the operation in MPI_Allreduce", "type": "the datatype in MPI_Bcast",
            "bytes": "the datatype in MPI_Bcast", "root": "the root in MPI_Bcast",
            "gatherv": "the datatype in MPI_Gatherv", "w": "the datatype in MPI_Alltoallw",
            "scatter": "the datatype in MPI_Reduce_scatter", "bridge": "the datatype in MPI_Bcast",
            "ring": "the datatype in MPI_Neighbor_allgather",
            "nonblocking": "the datatype in MPI_Iallreduce",
            "periods": "the arguments in MPI_Cart_create",
            "window": "the arguments in MPI_Win_fence", "extra": None, "file": None}
        self.assertCountEqual(map(summary, found), [
            (line_of(name), "warning" if name in ("bytes", "file") else "error",
             [0] if name == "extra" else [1],
             f"ranks disagree on {topic} on {name}" if topic
             else f"ranks call different collectives on {name}")
            for name, topic in expected.items()])
        text = self.execute([VIEW, self.output]).stdout
        self.assertRegex(text, r"rank 1: MPI_MAX in .*\n  rank 0: MPI_SUM in ")
        self.assertRegex(text, r"rank 1: 2 x MPI_FLOAT \(8 B\) .*\n  rank 0: 2 x MPI_INT \(8 B\)")

    def test_a_truncation_is_told_within_the_mismatch(self):
        (finding,) = [each for each in self.findings(FAULTY, "truncated", status=None)
                      if each["check"] != "mpi-error" or "MPI_Gatherv" in each["message"]]
        self.assertEqual(summary(finding), (
            line_of("truncated"), "error", [1],
            "ranks disagree on the amount of data in MPI_Gatherv on MPI_COMM_WORLD"))
        for words in ("rank 1: sends 2 x MPI_INT (8 B) to rank 0",
                      "rank 0: expects 1 x MPI_INT (4 B) from rank 1", "truncated"):
            self.assertIn(words, " ".join(finding["details"]))

    @once
    def test_a_hang_points_to_the_mismatch(self):
        job = self.start(self.tracked(self.built(FAULTY), "blocking_and_not"))
        self.wait_until(
            lambda: "[deadlock]" in self.execute([VIEW, self.output], status=None).stdout,
            "the deadlock")
        self.assertIn("collective-mismatch", str(self.view_copies()["findings"]))
        kill_tree(job)
        self.wait_until(lambda: "running" not in [each["end"] for each in self.view()["ranks"]],
                        "the ranks' end")
        found = {each["check"]: each for each in self.view()["findings"]}
        self.assertEqual(summary(found["collective-mismatch"])[:3],
                         (line_of("blocking_and_not"), "error", [1]))
        self.assertIn("nonblocking", found["collective-mismatch"]["hint"])
        self.assertIn(f"faulty.c:{line_of('blocking_and_not')}", found["deadlock"]["hint"])

    @once
    def test_in_the_middle_of_a_run(self):
        found = {each["message"].split()[-1]: each for each in self.findings(FAULTY, "mid_run")}
        self.assertEqual({name: summary(each)[:3] for name, each in found.items()},
                         {name: (line_of(name), "error", [1])
                          for name in ("once", "swapped", "blocks")})
        self.assertRegex(str(found["once"]["details"]), "1: MPI_MIN.*0: MPI_SUM.*number 8 ")
        self.assertRegex(str(found["blocks"]["details"]), "1: sends 1 x MPI_FLOAT.*number 7 ")
        self.assertRegex(str(found["swapped"]["details"]), "1: MPI_BOR.*0: MPI_BAND")

    @once
    def test_on_a_communicator_that_was_freed_long_ago(self):
        self.assertEqual([summary(each) for each in self.findings(FAULTY, "freed_long_ago")], [
            (line_of("once"), "error", [1],
             "ranks disagree on the operation in MPI_Allreduce on a communicator that was freed")])

    @once
    def test_a_refused_call_is_no_mismatch(self):
        self.assertEqual([each["check"] for each in self.findings(CORRECT, "refused")],
                         ["bad-argument"])

    @once
    def test_threads(self):
        self.assertEqual(self.findings(CORRECT, "two_threads"), [])

    @once
    def test_many_communicators_leave_a_small_record(self):
        self.assertEqual(self.findings(CORRECT, "many_communicators", ranks=1), [])
        (report,) = self.output.glob("**/rank-*.json")
        self.assertLess(len(json.dumps(json.loads(report.read_text())["collectives"])), 50_000)

    @once
    def test_correct_cases(self):
        for name in "ok_in_place_null_type.c", "ok_matching_signatures.c":
            self.assertEqual(self.findings(TESTS / "cases" / name), [])

    @thorough
    def test_fortran(self):
        source = TESTS / "cases/bug_bcast_wrong_type.f90"
        self.execute(self.tracked(self.compile(source, "-fallow-argument-mismatch")))
        self.assertEqual([summary(each) for each in self.view()["findings"]], [
            (*marked_lines(source), "error", [1],
             "ranks disagree on the datatype in MPI_Bcast on MPI_COMM_WORLD")])


if __name__ == "__main__":
    main()
