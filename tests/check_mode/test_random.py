"""Seeded random request programs under --check: valid ones are clean, and each fault is found."""

import json
from collections import Counter
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

SOURCE = Path(__file__).with_name("random.c")


class RandomPrograms(PreloadedTest):
    def found_and_planted(self, first, count, mode, ranks):
        result = self.preloaded(self.built(SOURCE, "-w"), first, count, mode, ranks=ranks,
                                MPIREQ_CHECK=1, MPIREQ_WATCHPOINTS=int(mode == "valid"))
        view = self.view()
        self.assertEqual(view["notes"], [])
        self.assertGreater(view["ranks"][0]["requests"]["created"], 10 * count)
        found = Counter()
        for finding in view["findings"]:
            found[finding["check"]] += finding["count"]
        planted = json.loads(result.stdout.splitlines()[0])
        return dict(found), {check: ranks * number for check, number in planted.items()}

    def test_valid_programs_are_clean(self):
        self.assertEqual(self.found_and_planted(0, 1000, "valid", 1)[0], {})

    def test_each_planted_fault_is_found(self):
        found, planted = self.found_and_planted(1000, 1000, "faulty", 1)
        self.assertGreater(min(planted.values()), 100)
        self.assertEqual(found, planted)

    def test_between_ranks(self):
        found, planted = self.found_and_planted(2000, 14, "faulty", 2)
        self.assertEqual(found, planted)


if __name__ == "__main__":
    job.main()
