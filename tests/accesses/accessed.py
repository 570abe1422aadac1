"""Programs whose comments name the check that must have a finding on their line."""

import re
from pathlib import Path

from support.preloaded import PreloadedTest

HERE = Path(__file__).parent


def line_in(source, call):
    return next((frame["line"] for frame in call["stack"] if frame["file"].endswith(source.name)),
                None)


class AccessTest(PreloadedTest):
    def findings(self, *command, **variables):
        self.output = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.preloaded(*command, MPIREQ_CHECK=1, **variables)
        return self.view()["findings"]

    def assert_marked(self, source, findings, marks="buffer-access|rma-race"):
        """A race is marked at its load or store."""
        lines = enumerate(source.read_text().splitlines(), 1)
        self.assertEqual(
            {(line_in(source, call), each["check"]) for each in findings
             for call in (each["related"] if each["check"] == "rma-race" else [each])},
            {(number, mark[1]) for number, line in lines
             if (mark := re.search(rf"(?://|!) ({marks})$", line))})
