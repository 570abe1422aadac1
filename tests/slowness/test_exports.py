"""--format perfetto and --format otf2."""

import shutil

from slowness.traces import assert_arrows_run_forwards, chrome_arrows, chrome_events, skew_clock
from support.job import TESTS, VIEW, main
from support.preloaded import PreloadedTest

PLANTED = TESTS / "slowness/planted.c"
RANKS, STEPS = 3, 40


class Exports(PreloadedTest):
    def trace(self, level="--trace"):
        self.execute(self.tracked(self.built(PLANTED), "exchange", ranks=RANKS, options=[level]))

    def test_tracks_spans_and_arrows(self):
        self.trace()
        events = chrome_events(self)
        self.assertEqual([(each["pid"], each["args"]["name"]) for each in events["M"]
                          if each["name"] == "process_name"],
                         [(rank, f"rank {rank}") for rank in range(RANKS)])
        waits = [each for each in events["X"] if each["name"] == "MPI_Waitall"]
        self.assertEqual(len(waits), RANKS * STEPS)
        self.assertIn("planted.c:", waits[0]["args"]["at"])
        began = {each["id"]: each for each in events["b"]}
        self.assertEqual(sorted(each["name"] for each in began.values()),
                         ["MPI_Irecv"] * RANKS * STEPS + ["MPI_Issend"] * RANKS * STEPS)
        # A receive lives through the work, of 1 ms at least.
        self.assertGreater(min(each["ts"] - began[each["id"]]["ts"] for each in events["e"]
                               if each["name"] == "MPI_Irecv"), 900)
        sender = {each["id"]: each["pid"] for each in events["s"]}
        self.assertEqual({(sender[each["id"]], each["pid"]) for each in events["f"]},
                         {(0, 1), (1, 2), (2, 0)})
        assert_arrows_run_forwards(self, RANKS * STEPS)
        self.assertEqual({each["pid"] for each in chrome_events(self, "--rank", "1")["X"]}, {1})

    def test_no_arrow_runs_backwards_with_a_wrong_clock(self):
        self.trace()
        true_median = sorted(chrome_arrows(self))[RANKS * STEPS // 2]
        recorded = self.output
        for offset_ns, drift, host in ((5 * 10**9, 0.01, "other"), (-5 * 10**9, -0.01, "other"),
                                       (-3 * 10**6, 1e-4, None), (0, 0.05, None)):
            with self.subTest(offset_ns=offset_ns, drift=drift):
                self.output = shutil.copytree(recorded, self.folder / f"skewed{offset_ns}")
                skew_clock(self.output, 1, offset_ns, drift, host)
                assert_arrows_run_forwards(self, RANKS * STEPS)
                # The offset is taken out, and not only hidden by moving receives later.
                self.assertLess(max(chrome_arrows(self)), 1e6 + true_median)

    def test_an_export_needs_a_trace_and_overwrites_no_archive(self):
        self.trace("--check")
        refused = self.execute([VIEW, "--format", "perfetto", self.output], status=2)
        self.assertIn("--trace", refused.stderr)
        self.trace()
        self.assertIn("-o", self.execute([VIEW, "--format", "otf2", self.output], 2).stderr)
        command = [VIEW, "--format", "otf2", "-o", self.folder / "archive", self.output]
        self.execute(command)
        self.assertIn("has an OTF2 archive already", self.execute(command, status=2).stderr)


main()
