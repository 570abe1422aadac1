"""Large jobs, at each level: the counts stay exact, and the one fault is all that is found.

TEST_SCALE multiplies the sizes.
"""

import os
from pathlib import Path

from support import job
from support.preloaded import LEVELS, PreloadedTest, calls, places

SOURCE = Path(__file__).parent / "sizes.c"
SCALE = int(os.environ.get("TEST_SCALE", "1"))


class Sizes(PreloadedTest):
    def views(self, what, count):
        for level in LEVELS:
            self.output = self.folder / level
            done = self.preloaded(self.built(SOURCE), what, count, **LEVELS[level])
            self.assertEqual(done.stdout, f"{count}\n")
            self.assert_one_leak(places(SOURCE, "BLAME"))
            yield self.view()

    def test_events(self):
        count = 50_000 * SCALE
        for view in self.views("events", count):
            self.assertEqual(calls(view)["MPI_Wait"], 4 * count)
            self.assertEqual(view["notes"], [])

    def test_handles(self):
        count = 2_000 * SCALE
        for view in self.views("handles", count):
            self.assertEqual([rank["requests"]["by_kind"]["persistent"] for rank in view["ranks"]],
                             [count] * 2)

    def test_regions(self):
        count = 1_000 * SCALE
        for view in self.views("regions", count):
            self.assertEqual(len(view["regions"]), min(count - 100 + 16, 4096))
            self.assertEqual({region["calls"] for region in view["regions"]}, {2})
            self.assertIn("region", " ".join(note["text"] for note in view["notes"]))


job.main()
