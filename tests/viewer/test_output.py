"""The text fits a terminal, and the user's own text stays text in every format."""

import csv
import io
import json
import os
import pty
import re
import unicodedata

from reports import Report, ReportTest
from support.job import VIEW, main

HOSTILE = '=cmd|"a",\x1b[2J\x9b\u202e</script>\n{}%s'


def width(line):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)


def report_with(text, rank=0):
    report = Report(rank, 2, program=text, mpi=text, notes=[text], end="died")
    report["communicators"][0]["name"] = text
    report["requests"].update(created=1, by_kind={text: 1})
    site = report.site(text, [(text, text, 4321)] * 2, time_ns=5, kind=text,
                       requests=dict(created=1, completed=0, live=1))
    report["live"] = [dict(site=site, count=1, active=True)]
    return report.finding("mpi-error", site, message=text, hint=text,
                          envelope=dict(communicator=0), related=[dict(role=text, site=site)])


class Text(ReportTest):
    def test_the_answers_come_first_and_in_order(self):
        self.write(report_with("x"), report_with("x", 1))
        labels = [line[:10].strip() for line in self.text().split("\n\n")[0].splitlines()[1:]]
        self.assertEqual(list(filter(None, labels)),
                         ["Checks", "MPI time", "Late rank", "Efficiency"])

    def test_long_names_fit(self):
        for text in ("long " * 90, "x" * 400, "計算" * 90, "a::b<c>::" * 40 + "f(int)", "\x01" * 99):
            self.write(report_with(text), report_with(text, 1))
            self.assertLessEqual(max(map(width, self.text("--details").splitlines())), 100)

    def test_a_long_path_keeps_its_line(self):
        report = Report()
        name = "void app::Grid<std::vector<double, std::allocator<double> > >::swap<3>(int) const"
        self.write(report.finding(site=report.site(stack=[(name, "deep/" * 40 + "grid.hpp", 77)])))
        self.assertRegex(self.text(), r"in app::Grid<>::swap<> at \.\.\./(deep/)+grid.hpp:77\n")
        self.assertEqual(self.view()["findings"][0]["stack"][0]["function"], name)

    def test_a_shortened_path_does_not_pass_for_a_whole_one(self):
        report = Report()
        for length in range(1, 90):
            report.site(stack=[("f", f"/top/{'d' * length}/a.c", 1)])
        self.write(report)
        starts = re.findall(r"in f at (\S*?)(?:d+/)?a\.c:1", self.text("--top", "99"))
        self.assertEqual(set(starts), {"/top/", ".../"})

    def test_library_frames_fold(self):
        report = Report()
        stack = [("post", "/usr/include/lib/detail.hpp", 1), ("isend", "/usr/include/lib/a.hpp", 2),
                 ("solve", "solve.cpp", 3)]
        self.write(report.finding(site=report.site(stack=stack)))
        self.assertIn("by MPI_Isend in solve at solve.cpp:3\n    through 2 library frames",
                      self.text())

    def test_details(self):
        report = Report()
        report.site("MPI_Send_init", kind="persistent", bytes=2048, sizes={"1024": 1, "512": 2},
                    last=dict(communicator=0, datatype="particle"),
                    requests=dict(created=2, started=7, completed=7, live=0, polls=14, samples=2,
                                  lifetime_ns=4000, overlap_ns=1000))
        self.write(report)
        text = self.text("--details")
        for words in ("2.00 KiB in all: 2 from 512 B; 1 from 1.00 KiB", "MPI_COMM_WORLD, particle",
                      "3.5 starts each", "2.0 polls each", "2.00 us each (2 samples)"):
            self.assertIn(words, text)

    def on_terminal(self, name_folder=True, **env):
        ours, theirs = pty.openpty()
        self.execute([VIEW, "--brief", *([self.output] if name_folder else [])], stdout=theirs,
                     stderr=theirs, env={"TERM": "xterm", **env})
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            return terminal.read(4096).decode()

    def test_colour(self):
        self.write(Report().finding())
        self.assertIn("\x1b[1;31merror: ", self.on_terminal(NO_COLOR=""))
        self.assertNotIn("\x1b", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", self.on_terminal(TERM="dumb"))
        self.assertNotIn("\x1b", self.text())

    def test_a_run_that_was_searched_for_is_named_on_a_terminal(self):
        self.output = self.folder / "old\x1b[2J"
        self.write(Report(start_unix_ns=1_700_000_000 * 10**9))
        self.assertEqual(self.on_terminal(name_folder=False, TZ="EST5").splitlines()[-1],
                         r"mpireq-view: showed the run in old\x1b[2J, started 2023-11-14 17:13:20")
        self.assertNotIn("showed the run", self.on_terminal())
        self.assertEqual(self.execute([VIEW]).stderr, "")

    def test_brief_ends_with_a_command_that_works(self):
        for name in ("out", "it's $HOME", "-x", "line\nbreak"):
            self.output = self.folder / name
            self.write(Report().finding(), Report(run="later", job="j2", start_unix_ns=2**60))
            brief = self.text("--brief", "--run", "r1")
            self.assertIn("[leak]", brief)
            self.assertNotIn("Call sites", brief)
            pasted = self.execute(["bash", "-c", brief.splitlines()[-1]])
            self.assertEqual(pasted.stdout, self.text("--run", "r1"))


class Formats(ReportTest):
    def setUp(self):
        super().setUp()
        self.write(report_with(HOSTILE))

    def test_no_control_character_comes_through(self):
        for options in ([], ["--format=json"], ["--format=csv"], ["--format=html"],
                        ["--print-suppressions"]):
            self.assertNotRegex(self.text(*options), "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")

    def test_json_keeps_text_whole(self):
        (finding,) = self.view()["findings"]
        self.assertEqual(finding["arguments"]["communicator"], HOSTILE)
        self.assertEqual(finding["related"][0]["stack"][0]["file"], HOSTILE)

    def test_csv_has_no_formula(self):
        header, *rows = csv.reader(io.StringIO(self.text("--format", "csv")))
        self.assertEqual({len(row) for row in rows}, {len(header)})
        self.assertEqual([cell for row in rows for cell in row if cell.startswith("=")], [])
        (finding,) = [dict(zip(header, row)) for row in rows if row[0] == "finding"]
        self.assertEqual((finding["file"][:10], finding["line"]), ('\'=cmd|"a",', "4321"))

    def test_the_extension_picks_the_format(self):
        for name in ("merged.json", "MERGED.JSON"):
            self.assertEqual(self.text("-o", name), "")
            self.assertEqual(json.loads((self.folder / name).read_text()), self.view())

    def test_a_dash_is_standard_output(self):
        self.assertEqual(self.text("-o", "-"), self.text())


if __name__ == "__main__":
    main()
