"""Programs whose comments say what must be found on each line, and nothing must be on any other.

    MPI_Send(...); /* ERROR: words of the message */

ERROR and WARNING ask for that severity. BAD takes either, where it depends on MPI's answer.
"""

import re
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

HERE = Path(__file__).parent
MARK = re.compile(r"(?:/\*|!|#) (ERROR|WARNING|BAD): (.*?)(?: \*/)?$")


def marks(source, scenario=None):
    """By line. The mark may stand on the line before."""
    found, inside = {}, scenario is None
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if scenario and line.startswith("SCENARIO("):
            inside = line.startswith(f"SCENARIO({scenario})")
        if inside and (mark := MARK.search(line)):
            found[number + (not line[:mark.start()].strip())] = mark.groups()
    return found


class MarkedTest(PreloadedTest):
    def program(self, name):
        return self.built(HERE / name, "-w", "-fno-optimize-sibling-calls",
                          name=name.replace(".", "_"))

    def run_to_any_end(self, *command, ranks=1, **variables):
        self.output = self.folder / f"out{len(list(self.folder.iterdir()))}"
        return self.execute([*job.launcher(ranks), *self.inside(**variables), *command],
                            status=None)

    def assert_marked(self, check, source, scenario=None):
        """Returns the findings, by line."""
        expected = marks(source, scenario)
        findings = self.view()["findings"]
        found = {next(frame["line"] for frame in each["stack"]
                      if frame["file"].endswith(source.name)): each for each in findings}
        self.assertEqual({line: each["message"] for line, each in found.items()
                          if line not in expected}, {})
        self.assertEqual({line: mark for line, mark in expected.items() if line not in found}, {})
        self.assertEqual(len(findings), len(expected), findings)
        for line, (severity, words) in expected.items():
            self.assertEqual(found[line]["check"], check, found[line])
            self.assertIn(words, found[line]["message"])
            self.assertIn(severity, ("BAD", found[line]["severity"].upper()), found[line])
        return found

    def scenario(self, check, name, scenario, ranks=1, survives=True, **variables):
        done = self.run_to_any_end(self.program(name), scenario, ranks=ranks, **variables)
        if survives:
            self.assertEqual(done.returncode, 0, done.stderr)
        return self.assert_marked(check, HERE / name, scenario)

    def case(self, check, name):
        source = job.TESTS / "cases" / name
        self.run_to_any_end(self.built(source), ranks=2)
        (found,) = self.view()["findings"]
        self.assertEqual((found["check"], [found["stack"][0]["line"]]),
                         (check, job.marked_lines(source)))
        return found
