"""stale-handle for other handles than requests, handle-leak, not-initialized and thread-level."""

from marked import HERE, MarkedTest
from support import job
from support.job import marked_lines, once

SOURCE = HERE / "lifetimes.c"


class Lifetimes(MarkedTest):
    def found(self, check, scenario, **options):
        return list(self.scenario(check, SOURCE.name, scenario, **options).values())

    def test_stale_communicator_has_the_lines_that_made_and_freed_it(self):
        (found,) = self.found("stale-handle", "stale_communicator", survives=False)
        self.assertEqual({each["role"]: [each["stack"][0]["line"]] for each in found["related"]},
                         {"created": marked_lines(SOURCE, "CREATED"),
                          "freed": marked_lines(SOURCE, "FREED")})

    @once
    def test_each_kind_of_stale_handle(self):
        for kind in "datatype", "group", "operation", "info", "window", "file", "error_handler":
            with self.subTest(kind):
                found = self.found("stale-handle", f"stale_{kind}", survives=False)
                self.assertEqual(len(found), 1)

    def test_handles_that_are_used_well(self):
        self.assertEqual(self.found("", "handles_used_well", MPIREQ_CHECK=1), [])

    def test_leaks_from_a_hundred_on(self):
        self.assertEqual([each["count"] for each in self.found("handle-leak", "leaks")], [100] * 3)
        self.assertNotIn("MPI_Info_create", [each["routine"] for each in self.view()["sites"]])

    @once
    def test_any_leak_under_check(self):
        self.assertEqual(len(self.found("handle-leak", "one_leak", MPIREQ_CHECK=1)), 1)

    @once
    def test_communicator_in_each_step(self):
        self.assertIn("200 communicators", self.case("handle-leak", "bug_comm_leak.c")["message"])

    @once
    def test_leak_explains_that_communicators_ran_out(self):
        if job.OPEN_MPI:
            self.skipTest("it has too many")
        (found,) = self.found("handle-leak", "communicators_run_out", survives=False)
        self.assertRegex(found["message"], r"\d{4,} communicators")
        self.assertIn("and ended the job", found["details"][0])

    def test_calls_without_mpi(self):
        for scenario in "before_init", "destructor_after_finalize", "init_twice":
            with self.subTest(scenario):
                self.assertEqual(len(self.found("not-initialized", scenario, survives=False)), 1)

    def test_calls_that_need_no_mpi(self):
        self.assertEqual(self.found("", "allowed_without_mpi"), [])

    def test_second_thread_under_funneled(self):
        self.assertEqual(len(self.found("thread-level", "funneled")), 2)

    @once
    def test_exchange_in_a_second_thread(self):
        self.assertIn("MPI_THREAD_SERIALIZED",
                      self.case("thread-level", "bug_thread_level.c")["message"])

    @once
    def test_finalize_in_a_second_thread(self):
        self.assertEqual(len(self.found("thread-level", "finalized_by_another")), 1)

    @once
    def test_two_calls_at_once(self):
        if "intel" in job.MPI:
            self.skipTest("it calls the operation on one rank only")
        (found,) = self.found("thread-level", "two_calls_at_once", ranks=2)
        self.assertEqual([each["routine"] for each in found["related"]], ["MPI_Allreduce"])

    @once
    def test_threads_that_keep_to_their_level(self):
        for scenario in "serialized_by_a_mutex", "main_thread_is_not_the_first":
            self.assertEqual(self.found("", scenario), [])


if __name__ == "__main__":
    job.main()
