"""The profile's rows: one for each line of the user's, with its stacks beneath."""

import re

from reports import SECOND, Report, ReportTest
from support.job import main

SWAP = ("swap", "halo.c", 7)
BINDING = ("wait", "/usr/include/boost/mpi/request.hpp", 30)


def halo(rank):
    """One line costs the most, but none of its stacks does."""
    report = Report(rank, 2)
    report.site("MPI_Bcast", [("main", "m.c", 5)], time_ns=3 * SECOND)
    for inner, outer in ((1, 1), (2, 1), (1, 2), (2, 2)):
        report.site("MPI_Wait", [BINDING, SWAP, ("step", "s.c", inner), ("main", "m.c", outer)],
                    time_ns=SECOND * (1 + rank), calls=10)
    return report


class Lines(ReportTest):
    def table(self, *options):
        """The cells of each row of the call sites."""
        table = re.search(r"(?s)Call sites.*?  call\n(.*?)\n  most on:", self.text(*options))[1]
        return [re.split("  +", row.strip()) for row in table.splitlines()]

    def test_stacks_fold_into_their_line(self):
        self.write(halo(0), halo(1))
        stack = ["3.00 s", "17%", "20", "1 (1.3x)"]
        self.assertEqual(self.table(), [
            ["12.0 s", "67%", "80", "1 (1.3x)", "MPI_Wait in swap at halo.c:7"],
            [*stack, "from step at s.c:1, from main at m.c:1"],
            [*stack, "from step at s.c:2, from main at m.c:1"],
            [*stack, "from step at s.c:1, from main at m.c:2"],
            ["and 1 more stack (--group-by stack)"],
            ["6.00 s", "33%", "2", "0 (1.0x)", "MPI_Bcast in main at m.c:5"]])
        self.assertEqual(self.text("--details").count("stack      3.00 s in 20 calls"), 4)

    def test_grouped_by_stack(self):
        self.write(halo(0), halo(1))
        names = [row[-1] for row in self.table("--group-by", "stack")]
        self.assertEqual(names[:3], ["MPI_Bcast in main at m.c:5", "MPI_Wait in swap at halo.c:7",
                                     "from step at s.c:1, from main at m.c:1"])
        self.assertEqual(len(set(names[2::2])), 4)
        self.assertIn("--group-by", self.show("--group-by", "file", status=2).stderr)

    def test_json_has_both(self):
        self.write(halo(0), halo(1))
        view = self.view()
        self.assertEqual(view, self.view("--group-by", "stack"))
        line = view["lines"][0]
        self.assertEqual((len(view["sites"]), len(view["lines"])), (5, 2))
        self.assertEqual([frame["function"] for frame in line["stack"]], ["swap"])
        self.assertEqual((line["time_ns"], line["calls"]), (12 * SECOND, 80))
        self.assertEqual([one["stack"] for one in line["stacks"]],
                         [site["stack"] for site in view["sites"][1:]])

    def test_libraries_and_templates_tell_stacks_apart(self):
        report = Report()
        for stack in ([BINDING, ("f<int>", "a.hpp", 1)], [("f<int>", "a.hpp", 1)],
                      [("f<long>", "a.hpp", 1)]):
            report.site(stack=stack)
        self.write(report)
        self.assertRegex("|".join(row[-1] for row in self.table()[1:]),
                         r"^in f<int> at a.hpp:1, through wait at.*\|in f<int> at a.hpp:1\|"
                         "in f<long> at a.hpp:1$")

    def test_a_caller_without_a_line_keeps_its_offset_only_where_it_tells(self):
        report = Report()
        for caller, offset in (("setup", 1), ("step", 2), ("step", 3)):
            report.site(stack=[("send", "a.c", 1), (caller, "", 0)])
            report["frames"][-1]["offset"] = offset
        self.write(report)
        self.assertEqual([row[-1] for row in self.table()[1:]],
                         ["from setup", "from step (+0x2)", "from step (+0x3)"])

    def test_a_long_row_is_wrapped_and_not_cut(self):
        function, file = "exchange_" * 5, "boundary_" * 5 + ".c"
        report = Report()
        report.site(stack=[(function, file, 12)])
        self.write(report)
        self.assertEqual(" ".join(row[-1] for row in self.table()),
                         f"MPI_Isend in {function} at {file}:12")

    def test_a_waits_time_is_not_shared_among_requests(self):
        report = Report()
        report["requests"].update(created=2)
        report.site(kind="isend", requests=dict(created=2, completed=2, live=0, wait_ns=777_000))
        self.write(report)
        self.assertNotIn("777 us", self.text("--details"))
        self.assertEqual(self.view()["sites"][0]["requests"]["wait_ns"], 777_000)

    def test_a_lower_neighbour_does_not_read_as_a_rank(self):
        for offset, words in ((1, "the previous rank"), (2, "own rank minus 2")):
            self.write(*(Report(rank, 5).finding(envelope=dict(
                direction="send", world_peer=(rank - offset) % 5)) for rank in range(5)))
            self.assertIn(f"on ranks 0-4, to {words}\n", self.text())


if __name__ == "__main__":
    main()
