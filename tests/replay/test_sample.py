"""A stored run with event logs of layout 1 gives its findings."""

import shutil
from collections import Counter

from support.job import TESTS, JobTest, main


class Sample(JobTest):
    def test_layout_1(self):
        shutil.copytree(TESTS / "replay/layout-1", self.output)
        view = self.view()
        self.assertEqual(Counter(each["check"] for each in view["findings"]),
                         {"unsafe-send": 5, "message-race": 2, "rma-race": 6})
        self.assertEqual((view["unreadable"], view["jobs"][0]["event_log"]["coverage"]), ([], 1))


if __name__ == "__main__":
    main()
