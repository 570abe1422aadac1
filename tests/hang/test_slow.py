"""Correct jobs that only look hung. Each is let go afterwards, and must end well."""

from hung import HangTest, standing, stood
from support import job
from support.job import once


class Slow(HangTest):
    def no_deadlock(self, case, waiting, ranks=2):
        self.launch("slow", case, ranks)
        report = self.look_until(lambda report: stood(report, waiting, 1.6), "the ranks to stand")
        self.assertEqual(report["findings"], [])
        self.release()
        final = self.view()
        self.assertEqual((final["findings"], standing(final)["places"]), ([], []))
        return standing(report)

    def held_up_by(self, culprit, case, waiting, ranks=2):
        result = self.no_deadlock(case, waiting, ranks)
        self.assertEqual((result["culprits"], result["places"][0]["role"], result["near_misses"]),
                         ([culprit], "holds_up", []))
        return result

    @once
    def test_late_rank(self):
        result = self.held_up_by(1, "late_rank", [0, 2], ranks=3)
        self.assertEqual(result["summary"], "rank 1 holds up ranks 0,2, and may only be slow")
        self.assertEqual([(place["ranks"], place["state"], place["waits_for_places"])
                          for place in result["places"]],
                         [([1], "outside", []), ([0, 2], "in_call", [0])])

    def test_each_family_of_blocking_calls_names_the_late_rank(self):
        def is_in(report):
            return ([0], routine, [1]) in [
                (place["ranks"], place["routine"], place["waits_for"])
                for place in standing(report)["places"] if place["idle_ns"] > 0]

        self.launch("slow", "each_family")
        for name in ("Sendrecv", "Comm_split", "Alltoall", "Win_allocate", "Win_fence", "File_open",
                     "File_write_ordered"):
            routine = f"MPI_{name}"
            self.assertEqual(self.look_until(is_in, f"rank 0 in {routine}")["findings"], [])
            (self.folder / routine).touch()
        self.release()

    @once
    def test_wildcard(self):
        self.held_up_by(2, "wildcard", [0, 1], ranks=3)

    @once
    def test_any_of(self):
        self.held_up_by(2, "any_of", [0, 1], ranks=3)

    @once
    def test_request_complete_inside_mpi(self):
        result = self.held_up_by(2, "partly_complete", [0, 1], ranks=3)
        (place,) = [place for place in result["places"] if place["ranks"] == [0]]
        self.assertEqual(place["waits_for"], [2])

    @once
    def test_polling(self):
        self.no_deadlock("polling", [0, 1])

    def test_thread_that_has_not_called_mpi(self):
        self.no_deadlock("threads_one_at_work", [0, 1])

    @once
    def test_generalized_request_is_named(self):
        (miss,) = self.no_deadlock("threads_generalized", [0], ranks=1)["near_misses"]
        self.assertEqual((miss["kind"], miss["routine"]), ("generalized", "MPI_Grequest_start"))

    @once
    def test_long_transfer(self):
        self.no_deadlock("long_transfer", [0, 1])

    @once
    def test_long_delivery_of_a_completed_send(self):
        self.no_deadlock("long_delivery", [0, 1])

    @once
    def test_long_delivery_of_a_send_that_is_forgotten(self):
        self.launch("slow", "forgotten_send")
        report = self.look_until(lambda report: stood(report, [0, 1], 1.6), "the ranks to stand")
        self.release()
        if stood(report, [0, 1], 5):
            self.skipTest("the first look came later than any delivery is taken to last")
        self.assertEqual(report["findings"], [])

    @once
    def test_long_delivery_of_a_buffered_send(self):
        self.no_deadlock("buffered_send", [0, 1])

    @once
    def test_long_collective(self):
        self.no_deadlock("long_collective", [0, 1])

    def test_callback_in_finalize(self):
        self.assertEqual(self.no_deadlock("finalize_callback", [0, 1])["near_misses"], [])


if __name__ == "__main__":
    job.main()
