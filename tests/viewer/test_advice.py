"""Each rule of advice, and the near misses that must stay quiet."""

from reports import SECOND, Report, ReportTest
from support.job import main


class Advice(ReportTest):
    def rules(self, routine, **figures):
        report = Report()
        report.site(routine, **figures)
        self.write(report)
        return [advice["rule"] for advice in self.view()["advice"]]

    def test_waited_at_once(self):
        def rules(**changes):
            return self.rules("MPI_Irecv", requests={
                "created": 500, "completed": 500, "live": 0, "samples": 50, "waited_at_once": 48,
                "wait_ns": 2 * SECOND, **changes})
        self.assertEqual(rules(), ["waited-at-once"])
        self.assertIn("96% of 500 requests were waited on at once [", self.text())
        self.assertEqual(rules(waited_at_once=25), [])
        self.assertEqual(rules(wait_ns=SECOND // 10), [])
        self.assertEqual(rules(samples=1, waited_at_once=1), [])

    def test_repeated_message(self):
        usual = dict(kind="isend", calls=10_000, repeats=9_999, time_ns=SECOND)
        self.assertEqual(self.rules("MPI_Isend", **usual), ["repeated-message"])
        self.assertIn("MPI_Send_init", self.text())
        for change in (dict(repeats=5_000), dict(time_ns=SECOND // 100), dict(kind="collective")):
            self.assertEqual(self.rules("MPI_Isend", **{**usual, **change}), [])

    def test_polling(self):
        usual = dict(calls=10**6, empty_polls=10**6 - 9, time_ns=6 * SECOND)
        self.assertEqual(self.rules("MPI_Test", **usual), ["polling"])
        for change in (dict(empty_polls=10**5), dict(time_ns=SECOND)):
            self.assertEqual(self.rules("MPI_Test", **{**usual, **change}), [])

    def late(self, *seconds, **first):
        for rank, time in enumerate(seconds):
            report = Report(rank, len(seconds), **(first if rank == 0 else {}))
            report.site("MPI_Bcast", time_ns=SECOND // 10)
            report.site("MPI_Allreduce", time_ns=int(time * SECOND))
            self.write(report)
        return [(advice["ranks"], advice["routine"]) for advice in self.view()["advice"]]

    def test_late_rank(self):
        self.assertEqual(self.late(5, 5.2, 1, 4.9), [([2], "MPI_Allreduce")])
        self.assertIn("Late rank  rank 2: the others spend 4.00 s longer in MPI", self.text())
        self.assertEqual(self.late(1, 5, 1.2, 5), [([0, 2], "MPI_Allreduce")])
        self.assertEqual(self.late(5, 5.2, 4.8, 4.9), [])

    def test_an_idle_master_or_a_short_life_makes_nobody_late(self):
        self.assertEqual(self.late(9, 1, 1, 1), [])
        self.assertEqual(self.late(1, 5, 5, 5, profiled_ns=2 * SECOND), [])

    def test_overlap_weighs_each_sample_by_its_site(self):
        report = Report()
        report["requests"].update(created=1000, peak_live=1)
        for line, completed, overlap_ns in ((1, 900, 1000), (2, 100, 0)):
            report.site(stack=[("f", "a.c", line)], requests=dict(
                created=completed, completed=completed, live=0, samples=10, lifetime_ns=1000,
                overlap_ns=overlap_ns))
        self.write(report)
        overlap = self.view()["jobs"][0]["overlap"]
        self.assertEqual(overlap["work_ns"] / overlap["lifetime_ns"], 0.9)
        self.write({**report, "profiled_ns": 10**6, "mpi_ns": 10**6 - 20_000})
        self.assertEqual(self.view()["jobs"][0]["overlap"]["work_ns"] / overlap["lifetime_ns"], 0.2)


if __name__ == "__main__":
    main()
