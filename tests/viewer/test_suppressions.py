"""--suppressions and --print-suppressions."""

from reports import Report, ReportTest
from support.job import main

STACKS = {
    1: [("app::Halo<int>::swap(int)", "src/halo.cpp", 42), ("main", "src/main.cpp", 7)],
    2: [("operator[]", "lib/grid.cpp", 4), ("main", "src/main.cpp", 8)],
    3: [("main", "src/my main.cpp", 9)],
}


class Suppressions(ReportTest):
    def setUp(self):
        super().setUp()
        report = Report()
        for count, stack in STACKS.items():
            report.finding(site=report.site(stack=stack), count=count)
        self.write(report)
        self.file = self.folder / "known.supp"

    def hidden(self, content):
        self.file.write_bytes(content.encode())
        shown = {one["count"] for one in self.view("--suppressions", self.file)["findings"]}
        return sorted(STACKS.keys() - shown)

    def test_patterns(self):
        for line, hidden in [
                ("leak:swap", [1]), ("leak:^swap", []), ("leak:Halo*::swap$", [1]),
                ("leak:^halo.cpp$", [1]), ("leak:^lib/", [2]), ("leak:operator[]", [2]),
                ("leak:halo.cpp:42", [1]), ("leak:halo.cpp:4", []), ("leak:h?lo", []),
                ("leak:my main", [3]), ("leak:^main$", [1, 2, 3]), ("leak:*", [1, 2, 3]),
                ("*:grid", [2]), ("unfreed:*", []), ("# leak:*", [])]:
            with self.subTest(line):
                self.assertEqual(self.hidden(line), hidden)

    def test_files_as_people_save_them(self):
        clean = "# known\nleak:swap\nleak:grid\n"
        for content in (clean, clean.replace("\n", "\r\n"), clean.replace("\n", "\r"),
                        "\ufeffleak:swap\n\n\n\t LEAK : grid\u00a0 # since 2.0"):
            with self.subTest(content):
                self.assertEqual(self.hidden(content), [1, 2])

    def test_uses_are_counted_and_do_not_fail_the_run(self):
        self.hidden("leak:grid\nleak:main\nleak:never")
        options = ("--suppressions", self.file, "--fail-on", "warning")
        self.assertEqual([(one["findings"], one["count"])
                          for one in self.view(*options)["suppressions"]], [(1, 2), (2, 4), (0, 0)])
        self.assertIn("suppressed: 2 findings (count 4) by leak:main\n", self.text(*options))

    def test_each_printed_line_hides_its_finding_alone(self):
        printed = self.text("--print-suppressions")
        self.assertEqual(self.hidden(printed), [1, 2, 3])
        lines = [line for line in printed.splitlines() if not line.startswith("#")]
        self.assertEqual([self.hidden(line) for line in lines], [[3], [2], [1]])

    def test_a_bad_file_is_refused(self):
        self.assertIn("known.supp", self.show("--suppressions", self.file, status=2).stderr)
        for content, words in [
                (b"\r\nleak:a\r\nleek:b", r"known.supp:3: .*leek.*leak, unfreed, .*unmatched"),
                (b"leak", ":1: .*check:pattern"), (b"leak:  # none", ":1: .*check:pattern"),
                ("leak:a".encode("utf-16"), "UTF-16"), (b"#" * (2 << 20), "1 MiB")]:
            with self.subTest(words):
                self.file.write_bytes(content)
                self.assertRegex(self.show("--suppressions", self.file, status=2).stderr, words)


if __name__ == "__main__":
    main()
