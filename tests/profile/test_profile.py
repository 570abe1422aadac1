"""A program with known sizes and sleeps gets those figures, on the right line and rank."""

import json
from pathlib import Path

from support.job import JobTest, main, marked_lines, once

SOURCE = Path(__file__).parent / "known.c"
SECOND = 10**9


class Profile(JobTest):
    def site(self, mark, rank=0):
        line, = marked_lines(SOURCE, f"/* {mark} */")
        found, = [site for site in self.views[rank]["sites"] if site["stack"][0]["line"] == line]
        return found

    def run_known(self, *arguments, ranks=2):
        self.execute(self.tracked(self.compile(SOURCE, "-O0"), *arguments, ranks=ranks))
        self.views = [self.view("--rank", rank) for rank in range(ranks)]

    def test_counts_bytes_and_times(self):
        self.run_known()
        self.assertEqual(self.view()["findings"], [])

        sent = 900 * 48 + 100 * 4800
        for site in self.site("SEND"), self.site("RECV", 1):
            self.assertEqual((site["calls"], site["bytes"], site["sizes"]),
                             (1000, sent, {"32": 900, "4096": 100}))
        self.assertEqual([self.site("V", rank)["bytes"] for rank in (0, 1)], [12, 28])
        self.assertEqual([self.site("G", rank)["bytes"] for rank in (0, 1)], [8, 8])

        report = json.loads(next(self.output.glob("rank-0.*.json")).read_text())
        peer, = [peer for peer in report["peers"] if peer["rank"] == 1]
        self.assertEqual((peer["messages"], peer["bytes"]), (1001, sent))
        last, = [site["last"] for site in report["sites"] if site["calls"] == 1000]
        self.assertEqual((last["datatype"], last["peer"], last["world_peer"]), ("row", 0, 1))
        self.assertEqual(report["communicators"][last["communicator"]]["name"], "reversed")

        # A sleep is never shorter than asked, so only lower bounds are certain.
        waited = self.site("WAITALL")["time_ns"]
        late = self.site("LATE")["requests"]
        self.assertGreater(waited, 0.5 * SECOND)
        self.assertLess(waited, report["elapsed_ns"])
        self.assertAlmostEqual(late["wait_ns"], waited, delta=1000)
        self.assertEqual(self.site("INNOCENT")["requests"].get("wait_ns", 0), 0)
        self.assertGreater(late["overlap_ns"], 0.195 * SECOND)
        self.assertAlmostEqual(late["lifetime_ns"], late["overlap_ns"] + waited, delta=1000)
        self.assertGreater(late["lifetime_ns"], 1.19 * SECOND)

        self.assertEqual((self.site("FINALIZE")["calls"], self.site("FINALIZE")["time_ns"]), (1, 0))

        persistent = self.site("PERSISTENT")
        self.assertEqual([persistent["requests"][key] for key in
                          ("created", "started", "completed", "freed", "peak_live", "polls")],
                         [20, 100, 100, 20, 20, 5 * (20 * 30 + 7)])
        self.assertEqual(persistent["bytes"], 400)
        self.assertEqual((self.site("ANY")["calls"], self.site("ANY")["empty_polls"]), (150, 150))

        # Each timed creation or start gives one lifetime, and no other does.
        for made, timed in ("OWN", "OWN"), ("SHARED", "SHARED"), ("RESTARTED", "START"):
            requests = self.site(made)["requests"]
            self.assertEqual((requests["completed"], requests["peak_live"], requests["samples"]),
                             (20000, 1, self.site(timed)["timed_calls"]))

    @once
    def test_long_waits_are_caught_among_untimed_ones(self):
        """The first two give the site enough time for its calls to be skipped."""
        program = self.compile(SOURCE.with_name("waits.c"))

        def waits(*options):
            self.execute(self.tracked(program, 150_000, 1, 300_000, 600_000, ranks=1,
                                      options=options))
            return [each for each in self.view()["routines"] if each["routine"] == "MPI_Wait"][0]

        sampled = waits()
        self.assertEqual(sampled["calls"], 600_000)
        self.assertGreater(sampled["max_ns"], 0.299 * SECOND)
        self.assertGreater(sampled["time_ns"], 4 * 0.300 * SECOND + 600_000 * 100)
        if "[vvar]" in Path("/proc/self/maps").read_text():
            self.assertLess(sampled["timed_calls"], 600_000)
        self.assertEqual(waits("--exact-times")["timed_calls"], 600_000)

    def test_pcontrol(self):
        self.run_known("controlled", ranks=1)
        # 1, a reset, 2, a pause, 4, a resumption, 8, a report, 16.
        site = self.site("CONTROLLED")
        self.assertEqual((site["calls"], site["bytes"], site["requests"]["completed"]),
                         (26, 26 * 8, 31))
        self.assertEqual([(finding["check"], finding["stack"][0]["line"])
                          for finding in self.view()["findings"]],
                         [("leak", *marked_lines(SOURCE, "PAUSED"))])
        self.output /= "snapshot-1"
        self.views = [self.view()]
        self.assertEqual((self.site("CONTROLLED")["calls"], self.views[0]["findings"]), (10, []))


if __name__ == "__main__":
    main()
