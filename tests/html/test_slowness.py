"""What the page says of why a job is slow, on reports and event logs whose times are known."""

import argparse
import json

from pages import PageTest
from support.job import main
from test_page import HOSTILE, HOSTILE_SHOWN, solver
from viewer.reports import SECOND
from viewer_scale.event_logs import entry, generate

MILLISECOND = 10**6


class Timeline(PageTest):
    def setUp(self):
        """In 1 s, rank 0 waits from 0.5 s to 0.75 s, when rank 1 joins the collective."""
        super().setUp()
        generate(self.output, 2, 1, argparse.Namespace(any_source=False, trace=True))
        start = entry("thread", 0) + entry("ranks", 0, 1, 2) + entry("communicator", 1, 9, 2, 0)
        for rank, calls in enumerate([[(500, 250), (250, 0)], [(750, 0), (250, 0)]]):
            log = start + b"".join(
                entry("enter", 3, work * MILLISECOND) + entry("collective", 1, number + 1, -1)
                + entry("leave", inside * MILLISECOND + 1000)
                for number, (work, inside) in enumerate(calls))
            (self.output / f"rank-{rank}.job.events").write_bytes(log)
            report = json.loads((self.output / f"rank-{rank}.job.json").read_text())
            report.update(elapsed_ns=SECOND, profiled_ns=SECOND)
            report["events"]["bytes"] = len(log)
            self.write(report)

    def times(self):
        return self.page.each("#timeline .x-axis span")

    def reading(self):
        return self.page.text("#timeline .readout")

    def colour(self, across):
        """Read from a copy, since the browser warns of a canvas that is read often."""
        return self.page.each("canvas", f"""{{
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(it, -Math.floor(it.width * {across}), -it.height / 4);
            return copy.getImageData(0, 0, 1, 1).data.join(); }}""")[0]

    def test_by_mouse(self):
        self.open()
        self.assertEqual([self.colour(across) == "238,147,53,255" for across in (0.4, 0.6, 0.8)],
                         [False, True, False])
        self.page.point_at(".timeline", across=0.6, down=0.25)
        self.assertRegex(self.reading(), r"^rank 0, \d+ ms to 60\d ms: 100% waiting, 100% in MPI, "
                         "mostly MPI_Allreduce in step at ring.c:4$")
        self.page.drag(".timeline", 0.55, 0.7)
        self.assertRegex(self.page.text("#timeline .heading p"),
                         r"^zoomed in on (549|550)\.\d ms to (699|700)\.\d ms$")
        self.assertEqual({self.colour(across) for across in (0, 0.99)}, {"238,147,53,255"})
        self.page.point_at("#timeline .choice :last-child", click=True)
        self.assertEqual(self.times(), ["0", "500 ms", "1.000 s"])
        self.assert_fits()

    def test_by_keys(self):
        self.open()
        self.page.tab_to(".timeline")
        self.page.press("+", "+")
        self.assertRegex(self.times()[2], r"^25\d\.\d ms")
        self.page.press(*["PageDown"] * 5)
        self.assertRegex(self.reading(), r"^rank 0, 62\d\.\d ms to .*100% waiting")
        self.page.press("ArrowDown")
        self.assertRegex(self.reading(), "^rank 1, .*: outside MPI$")
        self.page.press("-", "Escape")
        self.assertEqual(self.times(), ["0", "500 ms", "1.000 s"])

    def test_by_touch(self):
        self.open(width=320)
        self.page.tap(".timeline", across=0.6, down=0.75)
        self.assertRegex(self.reading(), r"^rank 1, (59|60)\d ms to")
        self.page.tap("#timeline .choice :first-child")
        self.assertEqual(self.times()[:2], ["250.0 ms", "500.0 ms"])
        self.page.drag(".timeline", 0.55, 0.95, by_touch=True)
        self.assertRegex(self.times()[0], r"^52\d\.\d ms")


class Profile(PageTest):
    def test_efficiency_and_regions(self):
        for rank in range(4):
            mpi_ns = SECOND * (2 if rank == 2 else 6)
            self.write({**solver(rank), "regions": [
                dict(name="set-up", calls=1, time_ns=SECOND),
                dict(name=HOSTILE, calls=5, time_ns=8 * SECOND, mpi_ns=mpi_ns)]})
        self.open()
        self.assertEqual(self.page.each("#efficiency b"), ["44%", "59%", "74%"])
        self.assertEqual(self.rows("#regions")[0],
                         [HOSTILE_SHOWN, "8.00 s", "80%", "5.00 s", "5", "38%", "50%", "75%"])
        self.assert_fits()

    def test_the_comparison(self):
        earlier = self.output = self.folder / "earlier"
        self.write(*map(solver, range(4)), solver(1).finding("leak", site=2))
        self.output = self.folder / "later"
        self.write(*(solver(rank, late=None) for rank in range(4)),
                   solver(1).finding("freed-receive", site=3, message=HOSTILE))
        self.open("--compare", earlier)
        self.assertEqual(self.page.each("#comparison h3"),
                         [f"new error{HOSTILE_SHOWN}freed-receive", "gonea leakleak"])
        self.assertEqual(self.rows("#comparison")[0],
                         ["MPI_Allreduce in norm at norm.c:5", "16.0 s", "20.0 s", "4.00 s slower"])
        self.assert_fits()


if __name__ == "__main__":
    main()
