"""unsafe-send, message-race and rma-race in real jobs."""

import re

from support.job import TESTS, VIEW, main, marked_lines, once
from support.preloaded import PreloadedTest

HERE = TESTS / "replay"


def line_of(call):
    return call["stack"][0]["line"]


class Jobs(PreloadedTest):
    def checked(self, source, *arguments, ranks=3, level="--check"):
        program = self.built(source, "-w", "-fno-optimize-sibling-calls", "-fno-crossjumping",
                             "-fno-tree-tail-merge")
        self.execute(self.tracked(program, *arguments, ranks=ranks, options=[level]))
        return self.view()

    def test_each_fault_is_found_at_its_lines(self):
        source = HERE / "lucky.c"
        findings = self.checked(source)["findings"]
        lines = enumerate(source.read_text().splitlines(), 1)
        self.assertEqual({(line_of(each), each["check"]) for each in findings},
                         {(number, mark[1]) for number, line in lines
                          if (mark := re.search(r"// (\w+-\w+)$", line))})
        shown = {line_of(other) for each in findings for other in each["related"]}
        self.assertEqual(set(marked_lines(source, "// also")) - shown, set())
        text = " ".join(self.execute([VIEW, self.output]).stdout.split())
        for words in ("for rank 0 to receive 12 B with tag 0",
                      "would deadlock if this MPI_Bcast waited for all ranks",
                      "the later receive would then wait for ever",
                      "it took 8 B with tag 7 from rank 1, but could have taken 32 B with tag 8",
                      "rank 0 writes bytes 4 to 7 of the window of rank 2, and rank 1 reads them",
                      "MPI_Put and the buffer of MPI_Put use the same bytes"):
            self.assertIn(words, text)

    def test_correct_messages(self):
        view = self.checked(HERE / "correct.c", "messages")
        self.assertEqual((view["findings"], view["notes"]), ([], []))
        self.assertEqual(view["jobs"][0]["event_log"]["order_coverage"], 1)

    def test_correct_windows(self):
        view = self.checked(HERE / "correct.c", "windows")
        self.assertEqual((view["findings"], view["notes"]), ([], []))

    @once
    def test_cases(self):
        for name, check, ranks in (("bug_ring_send.c", "unsafe-send", 2),
                                   ("bug_wildcard_next_phase.c", "message-race", 3)):
            source = TESTS / "cases" / name
            self.assertEqual([(each["check"], each["severity"], line_of(each))
                              for each in self.checked(source, ranks=ranks)["findings"]],
                             [(check, "warning", *marked_lines(source))])

    @once
    def test_a_trace_checks_nothing(self):
        view = self.checked(TESTS / "cases/bug_ring_send.c", level="--trace")
        self.assertEqual((view["findings"], view["jobs"][0]["event_log"]["events"]), ([], 9))


if __name__ == "__main__":
    main()
