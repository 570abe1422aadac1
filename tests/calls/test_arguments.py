"""bad-argument."""

import unittest

from marked import HERE, MarkedTest
from support import job
from support.job import once


class Arguments(MarkedTest):
    def arguments(self, scenario, **options):
        return self.scenario("bad-argument", "arguments.c", scenario, **options)

    def test_messages(self):
        for found in self.arguments("messages").values():
            if found["severity"] == "warning":
                self.assertRegex(found["details"][0], r"MPI refused the call \(MPI_ERR_")

    def test_after_many_correct_calls(self):
        found = self.arguments("after_many_correct_calls")
        self.assertEqual({each["count"] for each in found.values()}, {1})

    def test_while_the_profile_is_paused(self):
        self.arguments("while_the_profile_is_paused")

    def test_collectives(self):
        self.arguments("collectives", ranks=2)

    def test_constructors(self):
        self.arguments("constructors")

    @once
    def test_buffers_on_which_mpi_may_crash(self):
        for scenario in ("one_buffer_in_an_exchange", "overlap_in_a_reduction",
                         "own_block_in_an_allgather", "own_block_in_a_gatherv",
                         "nowhere_to_scatter_to"):
            self.assertEqual(len(self.arguments(scenario, survives=False)), 1)

    @once
    def test_in_place_away_from_the_root(self):
        (found,) = self.arguments("in_place_away_from_the_root", ranks=2, survives=False).values()
        self.assertEqual(found["ranks"], [1])

    def test_one_finding_tells_that_mpi_ended_the_job(self):
        (found,) = self.arguments("fatal_in_a_constructor", survives=False).values()
        self.assertIn("and ended the job", found["details"][0])
        (self.folder / "known").write_text("mpi-error:*\n")
        self.assertEqual(self.view("--suppressions", self.folder / "known")["findings"], [])

    def test_near_misses(self):
        for check in 0, 1:
            self.assertEqual(self.arguments("correct", ranks=2, MPIREQ_CHECK=check), {})

    @once
    def test_aliased_allreduce(self):
        found = self.case("bad-argument", "bug_allreduce_alias.c")
        self.assertEqual(found["severity"], "error")
        self.assertIn("MPI_IN_PLACE", found["hint"])

    @unittest.skipIf(not job.FC or job.MPI.startswith("mpich-3"), "no module mpi_f08")
    def test_fortran(self):
        done = self.run_to_any_end(self.program("arguments.f90"))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_marked("bad-argument", HERE / "arguments.f90")

    def test_python(self):
        self.require_system_mpi4py()
        done = self.run_to_any_end("/usr/bin/python3", HERE / "arguments.py")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_marked("bad-argument", HERE / "arguments.py")


if __name__ == "__main__":
    job.main()
