"""buffer-access in programs that were not rebuilt."""

from accessed import HERE, AccessTest
from support.job import TESTS, VIEW, main, marked_lines, once

SOURCE = HERE / "pending.c"


class Watchpoints(AccessTest):
    def watched(self, *command):
        findings = self.findings(*command)
        if "watchpoints are not allowed" in str(self.view()["notes"]):
            self.missing("hardware watchpoints")
        return findings

    def test_each_access_is_found_at_its_line(self):
        findings = self.watched(self.built(SOURCE, "-w"), "all")
        self.assert_marked(SOURCE, findings)
        self.assertIn("the origin buffer of MPI_Put was written before the operation was completed",
                      [each["message"] for each in findings])

    @once
    def test_read_before_wait(self):
        source = TESTS / "cases/bug_read_before_wait.c"
        self.assertEqual([(each["check"], each["ranks"], each["stack"][0]["line"])
                          for each in self.watched(self.built(source))],
                         [("buffer-access", [0, 1], *marked_lines(source))])

    @once
    def test_a_suppression_of_buffer_modified_still_hides_a_write(self):
        findings = self.watched(self.built(TESTS / "cases/bug_send_buffer_reused.c", "-w"))
        self.assertEqual({each["check"] for each in findings}, {"buffer-access"})
        (self.folder / "known").write_text("buffer-modified:^exchange$\n")
        self.assertEqual(self.view("--suppressions", "known")["findings"], [])

    @once
    def test_where_they_are_forbidden_contents_show_a_write(self):
        findings = self.findings(self.built(SOURCE, "-w"), "filtered")
        self.assertEqual([each["check"] for each in findings], ["buffer-modified"] * 2)
        self.assertEqual(self.execute([VIEW, self.output]).stdout.count("hardware watchpoints"), 1)


if __name__ == "__main__":
    main()
