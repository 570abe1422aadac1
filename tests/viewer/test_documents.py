"""The documents keep up with the code, and old reports stay readable."""

import csv
import io
import re
import shutil

from reports import ReportTest
from support.job import TESTS, VIEW, main

ROOT = TESTS.parent
VIEWER = (ROOT / "docs/viewer.md").read_text()
HANGS = (ROOT / "docs/hangs.md").read_text()
REPORT = (ROOT / "docs/report-format.md").read_text()
MANUAL = (VIEW.parents[1] / "share/man/man1/mpireq-view.1").read_text().replace(r"\-", "-")


def fields_in_code():
    """Each key of the report, with its struct and whether it is always written."""
    source = "".join(path.read_text() for path in (ROOT / "report/format/schema").glob("*.hpp"))
    bodies = dict(re.findall(r"(?ms)^struct (\w+)[ :\w]*\{\n  MPIREQ_RECORD;(.*?)^\};", source))
    for name, body in list(bodies.items()):
        for base in re.findall(r"MPIREQ_FIELDS_OF\((\w+)\)", body):
            bodies[name] += bodies.pop(base)
    return {(name, key, "required" in attributes) for name, body in bodies.items()
            for key, attributes in re.findall(r"MPIREQ_\w+\([^,)]+,\s+(\w+)([^)]*)\)", body)}


def fields_in_document():
    fields = set()
    for name, body in re.findall(r"(?ms)^## (\w+)$(.*?)(?=^## |\Z)", REPORT):
        if "| key |" in body:
            cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", body))
            fields |= {(name, key, bool(bold))
                       for bold, key in re.findall(r"(\*\*)?`(\w+)`", cells)}
    return fields


def keys_of(value):
    if isinstance(value, list):
        return {key for element in value for key in keys_of(element)}
    if not isinstance(value, dict):
        return set()
    return set(value) | keys_of([value[key] for key in value if key not in ("by_kind", "sizes")])


class Documents(ReportTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(TESTS / "viewer/format-1", self.output)

    def test_the_rank_report(self):
        self.assertEqual(fields_in_document(), fields_in_code())

    def test_options(self):
        usage = self.execute([VIEW, "--help"]).stdout
        options = re.findall(r"(?m)^ +(?:-\w, ?)? *(--[\w-]+)", usage)
        self.assertIn("--output", options)
        for page in (VIEWER, MANUAL):
            self.assertEqual(set(options) - set(re.findall(r"--[\w-]+", page)), set())

    def test_json_keys_and_csv_columns(self):
        header, *rows = csv.reader(io.StringIO(self.text("--format", "csv")))
        names = keys_of(self.view()) | set(header) | {row[0] for row in rows}
        self.assertEqual(names - set(re.findall(r"`(\w+)`", VIEWER + HANGS + REPORT)), set())

    def test_a_real_run_of_format_1(self):
        view = self.view()
        self.assertEqual(view["unreadable"], [])
        self.assertEqual([rank["requests"]["created"] for rank in view["ranks"]], [3, 3])
        (finding,) = view["findings"]
        self.assertEqual([finding[key] for key in ("check", "ranks", "count")], ["leak", [0, 1], 6])
        self.assertEqual([frame["function"] for frame in finding["stack"][:3]],
                         ["post", "exchange", "main"])
        self.assertIn("MPI_Isend(", finding["stack"][0]["source"])


if __name__ == "__main__":
    main()
