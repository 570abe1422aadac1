"""How ranks, jobs and runs are joined and told apart."""

import json
import os

from reports import SECOND, Report, ReportTest
from support.job import VIEW, main

STACK = [("exchange_halo", "src/halo.c", 42), ("step", "src/solver.c", 118)]


def leaking(rank, size=4, count=25, stack=STACK, **envelope):
    report = Report(rank, size)
    report.site("MPI_Barrier", [("padding", "a.c", 1)] * rank)  # so that indexes differ
    envelope = {"direction": "send", "communicator": 0, "world_peer": (rank + 1) % size, "tag": 7,
                "bytes": 4, **envelope}
    return report.finding(site=report.site(stack=stack), count=count, kind="isend",
                          envelope=envelope)


class Findings(ReportTest):
    def test_one_check_and_stack_merge(self):
        self.write(*(leaking(rank) for rank in range(4)))
        self.assertIn("error: 100 send requests were never completed [leak]\n"
                      "  on ranks 0-3, to rank+1, tag 7, 4 B each, MPI_COMM_WORLD\n"
                      "  created by MPI_Isend in exchange_halo at src/halo.c:42\n"
                      "    called from step at src/solver.c:118\n"
                      "  hint: keep one handle", self.text())
        (finding,) = self.view()["findings"]
        self.assertEqual((finding["ranks"], finding["count"]), ([0, 1, 2, 3], 100))

    def test_only_what_ranks_share_is_said(self):
        self.write(*(leaking(rank, tag=rank, world_peer=0) for rank in range(4)))
        self.assertIn("on ranks 0-3, to rank 0, 4 B each, MPI_COMM_WORLD\n", self.text())

    def test_another_caller_stays_apart_and_errors_lead(self):
        other = leaking(1, count=30, stack=[STACK[0], ("setup", "src/solver.c", 9)])
        self.write(leaking(0).finding("unfreed", severity="warning", count=99), other)
        self.assertEqual([(one["check"], one["count"]) for one in self.view()["findings"]],
                         [("leak", 30), ("leak", 25), ("unfreed", 99)])

    def test_the_graver_rank_speaks(self):
        self.write(Report(0, 2).finding("null-spin", severity="warning", message="briefly"),
                   Report(1, 2).finding("null-spin", message="for 3 s"))
        (finding,) = self.view()["findings"]
        self.assertEqual((finding["severity"], finding["message"]), ("error", "for 3 s"))
        self.assertEqual(finding["variants"], [{"message": "briefly", "ranks": [0]}])

    def test_each_wording_keeps_its_own_ranks(self):
        for rank, (severity, message) in enumerate([("warning", "a"), ("warning", "b"),
                                                    ("warning", "a"), ("error", "c")]):
            self.write(Report(rank, 4).finding("mpi-error", severity=severity, message=message))
        (finding,) = self.view()["findings"]
        self.assertEqual({one["message"]: one["ranks"] for one in finding["variants"]},
                         {"a": [0, 2], "b": [1]})

    def test_a_related_call_keeps_its_own_ranks(self):
        for rank, creator in enumerate(["left", "right", "left"]):
            report = Report(rank, 3)
            related = [dict(role=role, site=report.site(stack=[(function, "a.c", 1)]))
                       for role, function in (("created", creator), ("completed", "finish"))]
            self.write(report.finding("stale-handle", related=related))
        (finding,) = self.view()["findings"]
        self.assertEqual({one["stack"][0]["function"]: one["ranks"] for one in finding["related"]},
                         {"left": [0, 2], "right": [1], "finish": [0, 1, 2]})
        for words in ("\n  on rank 1, created by MPI_Isend in right", "\n  completed by "):
            self.assertIn(words, self.text())

    def test_rank_narrows_counts(self):
        self.write(*(leaking(rank, count=rank + 1) for rank in range(4)))
        view = self.view("--rank", "0, 2-3")
        self.assertEqual([rank["rank"] for rank in view["ranks"]], [0, 2, 3])
        self.assertEqual(view["findings"][0]["count"], 8)

    def test_fail_on(self):
        self.write(Report().finding(severity="warning"))
        self.show("--fail-on", "error")
        self.show("--fail-on", "warning", status=1)
        self.write(Report().finding())
        self.show()
        self.show("--fail-on", "warning", status=1)
        self.show("--fail-on", "error", "--format", "csv", status=1)


class Ranks(ReportTest):
    def test_sites_sum_and_keep_their_spread(self):
        for rank in range(3):
            report = Report(rank, 3)
            for least in (50, 20):  # two addresses on one line
                report.site(calls=5, timed_calls=5, time_ns=1000 * (rank + 1), bytes=8,
                            min_ns=least + rank, max_ns=300 + rank, sizes={"1": 5})
            self.write(report)
        (site,) = self.view()["sites"]
        self.assertEqual([site[key] for key in ("calls", "time_ns", "min_ns", "max_ns", "sizes")],
                         [30, 12000, 20, 302, {"1": 30}])
        self.assertEqual([share["time_ns"] for share in site["by_rank"]], [2000, 4000, 6000])

    def test_ends_pending_missing_and_notes(self):
        ends = [dict(end="aborted", end_cause="MPI_Abort", end_code=3), dict(end="died"),
                dict(end="died")]
        for rank, end in enumerate(ends):
            report = Report(rank, 6, notes=["the disk was full"], **end)
            report["live"] = [dict(site=report.site("MPI_Irecv", kind="irecv"), count=2,
                                   active=True, envelopes=[dict(direction="receive", tag=-1)])]
            self.write(report)
        text = " ".join(self.text().split())
        for words in ("rank 0 called MPI_Abort with code 3", "ranks 1-2 died", "ranks 3-5 missing",
                      "pending: 6 receive requests on ranks 0-2, any tag"):
            self.assertIn(words, text)
        self.assertEqual(text.count("the disk was full"), 1)
        view = self.view()
        self.assertEqual((view["findings"], view["jobs"][0]["missing"]), ([], [3, 4, 5]))

    def test_a_wildcard_with_nobody_else_waits_for_itself(self):
        report = Report(end="died", peers=[dict(rank=-1, receives=1)])
        anything = dict(direction="receive", communicator=0, peer=-1, world_peer=-1, tag=5)
        report["threads"] = [dict(id=1, state="in_call", site=report.site("MPI_Recv"),
                                  idle_ns=9 * SECOND, envelopes=[anything])]
        self.write(report)
        self.assertEqual([one["message"] for one in self.view()["findings"]],
                         ["rank 0 waits for itself in MPI_Recv"])

    def test_rank_does_not_change_who_failed_first(self):
        report = Report(0, 2, end="died")
        report["threads"] = [dict(id=1, state="in_call", site=report.site("MPI_Barrier"))]
        self.write(report)
        for options in ([], ["--rank", "0"]):
            self.assertEqual(self.view(*options)["jobs"][0]["standing"]["failed_first"], [])

    def test_collect_remembers_ended(self):
        self.write(Report(end="died"))
        self.assertTrue(self.view("--ended")["jobs"][0]["ended"])
        self.assertFalse(self.view()["jobs"][0]["ended"])
        self.show("--ended", "--collect")
        self.assertTrue(self.view()["jobs"][0]["ended"])


class Runs(ReportTest):
    def test_two_runs_are_told_apart(self):
        self.write(Report(run="new", job="a", start_unix_ns=9 * SECOND),
                   Report(run="old", job="b").finding())
        view = self.view()
        self.assertEqual((view["run"], view["other_runs"], view["findings"]), ("new", ["old"], []))
        self.assertIn("for --run: old", self.text())
        self.assertEqual(len(self.view("--run", "old")["findings"]), 1)
        self.assertIn("no run third, only: new, old", self.show("--run", "third", status=2).stderr)

    def test_jobs_of_one_run_show_in_turn(self):
        self.write(Report(job="child", start_unix_ns=2 * SECOND).finding(),
                   Report(job="parent").finding())
        view = self.view()
        for key in ("ranks", "findings"):
            self.assertEqual([one["job"] for one in view[key]], ["parent", "child"])
        self.assertRegex(self.text(), r"(?s)job 1 of 2: parent.*job 2 of 2: child.*SUMMARY: 2 err")

    def test_one_process_counts_once_by_its_last_file(self):
        self.write(Report(end="running"))
        self.write(Report(end="running"), name="rank-0.j1.9.json")
        self.write(Report(), name="rank-0.j1.10.json")
        self.assertEqual([rank["end"] for rank in self.view()["ranks"]], ["finalized"])

    def test_two_jobs_with_one_name_are_not_mixed(self):
        self.write(Report())
        self.write(Report(pid=7, start_unix_ns=2 * SECOND), name="rank-0.j1.1.json")
        self.assertEqual(len({rank["job"] for rank in self.view()["ranks"]}), 2)

    def test_default_is_the_newest_folder_below(self):
        self.assertIn("found no run", self.execute([VIEW], status=2).stderr)
        for age, name in enumerate(["a/b/new", "old", "z"]):
            self.output = self.folder / name
            self.write(Report(run=f"age{age}"))
            os.utime(self.output / "rank-0.j1.json", (0, 1000 - age))
        self.assertEqual(json.loads(self.execute([VIEW, "--format=json"]).stdout)["run"], "age0")

    def test_long_rows_of_traffic(self):
        rows = [[dict(rank=peer, messages=1, bytes=1000 * rank + peer) for peer in range(300)]
                for rank in range(3)]
        self.write(*(Report(rank, 300, peers=row) for rank, row in enumerate(rows)))
        self.assertEqual([[peer["bytes"] for peer in rank["peers"]]
                          for rank in self.view()["ranks"]],
                         [[peer["bytes"] for peer in row] for row in rows])
        self.assertRegex(self.text(), r"from rank to rank\n.* 2 to 299\n")


if __name__ == "__main__":
    main()
