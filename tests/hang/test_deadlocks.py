"""Jobs that can never end are proven so, and their near misses named."""

import os
import signal
import unittest

from hung import HangTest, findings, line_in, line_of, standing
from support import job
from support.job import once, thorough


class Deadlocks(HangTest):
    def deadlock(self, case, ranks=2, stuck=None, source="deadlocks", causes=()):
        """Both the running job and what it leaves when killed must prove it."""
        stuck = stuck or list(range(ranks))
        self.launch(source, case, ranks)
        running = self.look_until(lambda report: standing(report)["deadlocked"] == stuck,
                                  "the deadlock")
        report = self.signal_ranks(running)
        (self.finding,) = findings(report, "deadlock")
        self.assertEqual((self.finding["severity"], self.finding["ranks"]), ("error", stuck))
        self.assertCountEqual([each["check"] for each in report["findings"]], ["deadlock", *causes])
        for cause in causes:
            self.assertIn(f"this follows from the {cause}", self.finding["hint"])
        return standing(report)

    def clues(self):
        return [self.finding["message"], *self.finding["details"]]

    def near_miss(self, case, kind, words, **options):
        result = self.deadlock(case, **options)
        (miss,) = result["near_misses"]
        self.assertEqual(miss["kind"], kind)
        self.assertIn(words, miss["examples"])
        self.assertIn(words, self.clues())
        return result

    def test_tag_mismatch_names_both_receives_and_both_tags(self):
        result = self.deadlock("", source="tag_mismatch")
        words = ["rank 0 expects tag 40 from rank 1, which sent tag 41",
                 "rank 1 expects tag 41 from rank 0, which sent tag 40"]
        self.assertEqual(self.clues(), words)
        self.assertEqual(self.finding["routine"], "MPI_Waitall")
        created = self.finding["related"][0]
        self.assertEqual((created["role"], line_in(created)),
                         ("created", line_of("tag_mismatch", "BLAME")))
        (place,) = result["places"]
        self.assertEqual((place["waits_for"], place["waits_for_places"]), ([0, 1], [0]))
        first_screen = "\n".join(self.text().splitlines()[:24])
        for expected in [*words, "[deadlock]", "MPI_Irecv(&in"]:
            self.assertIn(expected, first_screen)

    @thorough
    def test_time_limit_explains_it(self):
        done = self.execute(self.tracked(self.program("tag_mismatch"), options=["--timeout", "4"]),
                            status=None)
        report = self.view()
        # On a loaded machine the ranks may have been in the call for too short a time.
        if any(place["idle_ns"] < 1.5e9 for place in standing(report)["places"]):
            self.skipTest("the ranks started too late")
        self.assertIn("rank 0 expects tag 40 from rank 1, which sent tag 41", done.stderr)
        self.assertEqual([finding["check"] for finding in report["findings"]],
                         ["deadlock", "stall"])

    @thorough
    def test_ctrl_c_explains_it(self):
        self.job = self.start(self.tracked(self.program("tag_mismatch")), start_new_session=True)
        self.ranks = 2
        self.look_until(lambda report: standing(report)["deadlocked"], "the deadlock")
        os.killpg(self.job.pid, signal.SIGINT)
        errors = self.job.communicate(timeout=job.LIMIT)[1]
        self.assertIn("rank 1 expects tag 41 from rank 0, which sent tag 40", errors)
        self.assertIn("ranks 0-1 are deadlocked", errors)

    @once
    def test_completed_send_with_another_tag(self):
        result = self.near_miss("other_tag", "tag",
                                "rank 1 expects tag 6 from rank 0, which sent tag 5")
        self.assertEqual(line_in(result["near_misses"][0]["other"]),
                         line_of("deadlocks", "other_tag sends"))

    @once
    def test_other_communicator(self):
        self.near_miss("other_communicator", "communicator",
                       "rank 1 expects tag 5 from rank 0 on MPI_COMM_WORLD, which sent it on halo")

    @once
    def test_other_peer_and_the_odd_rank_first(self):
        result = self.near_miss("other_peer", "peer",
                                "rank 1 expects tag 5 from rank 0, which sent it to rank 2",
                                ranks=3)
        self.assertEqual([(place["ranks"], place["routine"], place["waits_for"])
                          for place in result["places"]],
                         [([1], "MPI_Recv", [0]), ([0, 2], "MPI_Barrier", [1])])
        self.assertEqual(result["culprits"], [1])

    @once
    def test_other_collective(self):
        result = self.near_miss("other_collective", "collective",
                                "collective number 1 on MPI_COMM_WORLD is MPI_Bcast with root 1 "
                                "for rank 0, but MPI_Reduce with root 1 for rank 1",
                                causes=["collective-mismatch"])
        self.assertEqual([place["waits_for"] for place in result["places"]], [[1], [0]])

    @once
    def test_other_root(self):
        self.near_miss("other_root", "collective",
                       "collective number 1 on MPI_COMM_WORLD is MPI_Bcast with root 1 for rank 0, "
                       "but MPI_Bcast with root 0 for rank 1", causes=["collective-mismatch"])

    @once
    def test_collectives_on_two_communicators(self):
        self.near_miss("crossed_collectives", "collective",
                       "rank 0 is in MPI_Barrier on MPI_COMM_WORLD, but rank 1 is in MPI_Barrier "
                       "on MPI_Comm_dup(MPI_COMM_WORLD)")

    def test_finalized_peer(self):
        result = self.near_miss("finalized_peer", "finalized",
                                "rank 0 waits for rank 1, which has already called MPI_Finalize",
                                stuck=[0])
        self.assertEqual((result["culprits"], result["places"][0]["role"]), ([1], "left_early"))

    @unittest.skipIf(job.MPI.startswith(("openmpi-4", "mpich-3")), "it has no partitioned calls")
    def test_partitions(self):
        self.near_miss("partitions", "partitions",
                       "rank 0 has made only 3 of 4 partitions ready for rank 1")

    @once
    @unittest.skipIf(job.MPI.endswith("intel"), "it buffers even large sends")
    def test_sends_head_to_head(self):
        self.deadlock("head_to_head")
        self.assertEqual(self.clues(), ["ranks 0-1 wait for each other in MPI_Send"])
        self.assertIn("MPI_Sendrecv", self.finding["hint"])

    @once
    def test_probe_after_the_only_buffered_message(self):
        self.deadlock("buffered")
        self.assertEqual(self.finding["routine"], "MPI_Probe")

    @once
    def test_one_wildcard_receive_too_many(self):
        first = self.deadlock("wildcard", ranks=3)["places"][0]
        self.assertEqual((first["ranks"], first["waits_for"], first["any_of"]), ([0], [1, 2], True))

    @once
    def test_any_of_with_every_peer_stuck(self):
        (place,) = self.deadlock("any_of", ranks=3)["places"]
        self.assertEqual((place["any_of"], place["requests"][0]["count"]), (True, 3))

    @once
    def test_all_of_with_one_peer_stuck(self):
        self.deadlock("all_of", ranks=3, stuck=[0, 1])

    def test_every_thread_blocked(self):
        self.assertEqual(len(self.deadlock("threads_all_blocked")["places"]), 2)

    @once
    def test_ranks_of_a_split_are_translated(self):
        self.near_miss("in_a_split", "tag", "rank 2 expects tag 5 from rank 0, which sent tag 4",
                       ranks=3, stuck=[0, 2])

    def test_ranks_of_an_intercommunicator_are_translated(self):
        self.near_miss("across_groups", "tag", "rank 1 expects tag 5 from rank 0, which sent tag 4",
                       ranks=3, stuck=[0, 1])


if __name__ == "__main__":
    job.main()
