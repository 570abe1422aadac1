"""type-mismatch and unmatched in real jobs."""

import json
import unittest

from support.job import MPI, TESTS, VIEW, main, marked_lines
from support.preloaded import PreloadedTest, calls

FAULTY = TESTS / "matching/faulty.c"
not_on_mvapich = unittest.skipIf(MPI.endswith("mvapich"), "it fails an assertion, or never ends")


class Jobs(PreloadedTest):
    def found(self, *arguments, source=FAULTY, ranks=2, status=0, options=("--check",)):
        self.execute(self.tracked(self.built(source), *arguments, ranks=ranks, options=options),
                     status=status)
        self.shown = self.view()
        self.shown["findings"] = [each for each in self.shown["findings"]
                                  if each["check"] != "handle-leak"]
        self.notes = " ".join(note["text"] for note in self.shown["notes"])
        return [each for each in self.shown["findings"]
                if each["check"] in ("type-mismatch", "unmatched")]

    def reports(self):
        return [json.loads(path.read_text()) for path in self.output.glob("**/rank-*.json")]

    def asks_for_room(self):
        return ["room" in each["hint"] for each in self.shown["findings"]
                if each["check"] in ("mpi-error", "bad-argument")]

    def test_near_misses(self):
        self.found(source=TESTS / "matching/correct.c")
        self.assertEqual(self.shown["findings"], [])
        self.assertEqual(self.shown["jobs"][0]["event_log"]["coverage"], 1)

    @not_on_mvapich
    def test_each_kind_is_found_at_its_lines(self):
        found = self.found("each_kind")
        pairs = list(zip(marked_lines(FAULTY, "/* RECEIVED"), marked_lines(FAULTY, "/* SENT")))
        if "MPI_Psend_init" not in calls(self.shown):
            pairs.pop()
        self.assertCountEqual(
            [(each["check"], each["ranks"], each["count"],
              *(one["stack"][0]["line"] for one in [each, *each.get("related", [])]))
             for each in found],
            [*(("type-mismatch", [1], 1, *pair) for pair in pairs),
             *(("unmatched", [0], 1, line) for line in marked_lines(FAULTY, "/* UNMATCHED"))])
        text = self.execute([VIEW, self.output]).stdout
        for words in ("a message sent as MPI_INT was received as MPI_UNSIGNED_LONG",
                      "on rank 1, from rank 0, tag 3, 4 B", "on rank 0, sent by MPI_Send",
                      "at byte 8 of a message, data sent as MPI_FLOAT was received as MPI_UNSIGNED",
                      "MPI_BYTE matches only MPI_BYTE"):
            self.assertIn(words, text)

    @not_on_mvapich
    def test_the_default_mode_records_nothing(self):
        self.assertEqual(self.found("each_kind", options=()), [])
        self.assertEqual(["events" in each for each in self.reports()], [False, False])

    @not_on_mvapich
    def test_a_mismatch_that_ends_the_job(self):
        self.assertEqual([each["message"] for each in self.found("truncated", status=None)],
                         ["a message sent as MPI_UNSIGNED_LONG was received as MPI_INT"])

    def test_a_mismatch_that_the_job_survives(self):
        self.assertEqual([each["check"] for each in self.found("survived")], ["type-mismatch"])
        (finding,) = self.shown["findings"]
        self.assertIn("the message was truncated", finding["details"][0])

    def test_bytes_for_characters_are_a_warning(self):
        self.assertCountEqual(
            [(each["severity"], each["message"].split("sent as ")[1])
             for each in self.found("bytes")],
            [("warning", "MPI_BYTE was received as MPI_UNSIGNED_CHAR"),
             ("warning", "MPI_CHAR was received as MPI_BYTE"),
             ("error", "MPI_INT was received as MPI_FLOAT")])

    def test_a_killed_receiver_is_no_proof(self):
        self.assertEqual(self.found("killed", status=None), [])
        self.assertEqual(self.shown["ranks"][1]["end"], "died")

    def test_a_refused_send_is_no_message(self):
        self.assertEqual(self.found("refused", ranks=1), [])
        self.assertEqual(self.asks_for_room(), [False, False])

    def test_a_million_faults_are_one_finding(self):
        self.assertEqual([each["count"] for each in self.found("repeated", ranks=1)], [1_000_000])
        self.assertEqual(self.notes, "")

    def test_a_full_log_keeps_what_it_proved(self):
        found = self.found("many_tags", ranks=1, options=["--check", "--trace-limit", "100k"])
        self.assertEqual([(each["check"], each["count"]) for each in found], [("type-mismatch", 1)])
        self.assertIn("it reached --trace-limit", self.notes)
        self.assertRegex(self.notes, r"type-mismatch and unmatched saw [\d.]+% of the run")
        self.assertLessEqual(sum(path.stat().st_size for path in self.output.glob("*.events")),
                             102_400)

    @unittest.skipIf(MPI.endswith("mvapich"), "its launcher leaves the sender running")
    def test_a_wildcard_that_is_truncated_names_its_sender(self):
        self.found("truncated_wildcard", status=None)
        (finding,) = [each for each in self.shown["findings"] if each["ranks"] == [1]]
        self.assertEqual([each["stack"][0]["line"] for each in finding["related"]],
                         marked_lines(FAULTY, "/* TOO LONG"))


if __name__ == "__main__":
    main()
