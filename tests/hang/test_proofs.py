"""The proof of a deadlock, on written reports. TEST_PROGRAMS is the number of random programs."""

import os
import random

from model import Operation, World, random_programs
from support.job import main
from viewer.reports import SECOND, ReportTest


class Proofs(ReportTest):
    def test_no_rank_that_goes_on_is_called_deadlocked(self):
        hung = {}
        never_moves = {}
        for seed in range(int(os.environ.get("TEST_PROGRAMS", "600"))):
            choices = random.Random(seed)
            world = World(random_programs(choices))
            world.run(choices, work_ends=False)
            job = f"seed{seed}"
            self.write(*(world.report(rank, job) for rank in range(len(world.ranks))))
            before = {rank: own.at for rank, own in enumerate(world.ranks) if own.current}
            if before and all(own.current != "work" for own in world.ranks):
                hung[job] = set(before)
            world.run(choices, work_ends=True)
            never_moves[job] = {rank for rank, at in before.items() if world.ranks[rank].at == at}

        reported = {job["job"]: set(job["standing"]["deadlocked"]) for job in self.view()["jobs"]}
        self.assertEqual(reported.keys(), never_moves.keys())
        self.assertEqual([job for job, ranks in reported.items() if ranks - never_moves[job]], [])
        self.assertGreater(len(hung), len(reported) / 10)
        proven = sum(bool(reported[job]) for job in hung)
        print(f"proven: {proven} of {len(hung)} hung jobs")
        self.assertGreater(proven, 0.75 * len(hung))

    def reports_of(self, *programs):
        world = World([[Operation(*call) for call in program] for program in programs])
        world.run(random.Random(0), work_ends=False)
        return [world.report(rank, "j1") for rank in range(len(programs))]

    def head_to_head(self):
        return self.reports_of([("Recv", 1, 5)], [("Recv", 0, 5)])

    def deadlocked(self, *reports):
        self.write(*reports)
        return self.view()["jobs"][0]["standing"]["deadlocked"]

    def test_each_doubt_about_one_rank_undoes_the_proof(self):
        self.assertEqual(self.deadlocked(*self.head_to_head()), [0, 1])
        doubts = [dict(incomplete=True), dict(live_omitted=1),
                  dict(thread_level="multiple", program_threads=2),
                  dict(thread_level="multiple", program_threads=0),
                  dict(elapsed_ns=SECOND),  # a stale state, or a rank that was stopped
                  dict(end="aborted", end_cause="mpi-error")]
        for doubt in doubts:
            with self.subTest(doubt):
                first, second = self.head_to_head()
                self.assertEqual(self.deadlocked(first, {**second, **doubt}), [])
        for doubt in dict(state="polling"), dict(idle_ns=SECOND // 2):
            with self.subTest(doubt):
                first, second = self.head_to_head()
                second["threads"][0].update(doubt)
                self.assertEqual(self.deadlocked(first, second), [])

    def test_a_missing_rank_may_be_at_work(self):
        self.assertEqual(self.deadlocked(self.head_to_head()[0]), [])
        first = self.view()["jobs"][0]["standing"]["places"][0]
        self.assertEqual((first["ranks"], first["state"], first["role"]),
                         ([1], "missing", "holds_up"))

    def test_a_forgotten_send_gets_time_to_arrive(self):
        reports = self.reports_of([("Send", 1, 3), ("Send", 1, 4), ("Recv", 1, 9)],
                                  [("Recv", 0, 5)])
        self.assertEqual(self.deadlocked(*reports), [0, 1])
        reports[1]["threads"][0]["idle_ns"] = 3 * SECOND
        self.assertEqual(self.deadlocked(*reports), [])

    def test_a_ring_of_a_thousand_ranks_is_one_row(self):
        size = 1000
        ring = self.reports_of(*([("Recv", (rank + 1) % size, 5)] for rank in range(size)))
        self.assertEqual(self.deadlocked(*ring), list(range(size)))
        self.assertEqual(len(self.view()["jobs"][0]["standing"]["places"]), 1)
        self.assertLess(len(self.text("--brief").splitlines()), 30)


if __name__ == "__main__":
    main()
