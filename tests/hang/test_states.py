"""State files of each layout: whole, cut short, half written and damaged."""

import gzip
import json
import random
import re
import struct

from hung import SAMPLE, findings, standing
from support import job

STATES = [gzip.decompress((SAMPLE / f"rank-{rank}.state.gz").read_bytes()) for rank in (0, 1)]
DOCUMENT = (job.TESTS.parent / "docs/state-format.md").read_text()
HOST = 256  # its offset in the file
FINDING = 16
FINDING_SIZES = {1: 568, 2: 728}  # by layout
RENEW = "the layout has changed: see docs/state-format.md#changing-the-layout"


def chunks(state):
    """The offset, size and type of those of the first segment, as the document describes them."""
    offset = 64
    while True:
        size, kind = struct.unpack_from("<IH", state, offset)
        if size == 0:
            return
        yield offset, size, kind
        offset += size


def restricted(value, pattern):
    """The value, less the keys that a later report may have gained."""
    if isinstance(value, dict) and isinstance(pattern, dict):
        return {key: restricted(value.get(key), pattern[key]) for key in pattern}
    if isinstance(value, list) and isinstance(pattern, list) and len(value) == len(pattern):
        return [restricted(*pair) for pair in zip(value, pattern)]
    return value


class States(job.JobTest):
    def lay_out(self, second):
        """Rank 0's state is always whole."""
        self.output.mkdir(exist_ok=True)
        (self.output / "rank-0.sample.state").write_bytes(STATES[0])
        if second is not None:
            (self.output / "rank-1.sample.state").write_bytes(second)

    def test_each_sample_opens_whole(self):
        for layout, error in (1, "mpi-error"), (2, "mpi-error"), (3, "bad-argument"):
            self.output = self.folder / str(layout)
            self.check_sample(SAMPLE.with_name(f"layout-{layout}"), error)

    def check_sample(self, sample, error):
        self.output.mkdir()
        for rank in 0, 1:
            (self.output / f"rank-{rank}.sample.state").write_bytes(
                gzip.decompress((sample / f"rank-{rank}.state.gz").read_bytes()))
        report = self.view("--collect")
        for rank in 0, 1:
            expected = json.loads((sample / f"rank-{rank}.json").read_text())
            written = json.loads((self.output / f"rank-{rank}.sample.json").read_text())
            self.assertEqual(restricted(written, expected), expected, RENEW)
            self.assertNotIn("notes", written, RENEW)
        self.assertEqual([finding["check"] for finding in report["findings"]],
                         ["deadlock", error, "stall"])
        self.assertIn("rank 0 expects tag 41 from rank 1, which sent tag 40",
                      report["findings"][0]["message"])
        self.assertEqual([(rank["requests"]["created"], rank["requests"]["live"])
                          for rank in report["ranks"]], [(8, 4)] * 2)

    def test_the_document_numbers_each_type_and_the_sample_has_them(self):
        layout = (job.TESTS.parent / "report/format/schema/basics.hpp").read_text()
        names = re.findall(r"(?m)^  (\w+),", re.search(r"(?s)enum class Type .*?};", layout)[0])
        rows = re.findall(r"(?m)^\| (\d+) \| `(\w+)` \|", DOCUMENT)
        self.assertEqual([(int(number), name) for number, name in rows], list(enumerate(names)))
        self.assertLessEqual(set(range(1, names.index("finding") + 1)),
                             {kind for _, _, kind in chunks(STATES[0])})

    def test_a_rank_with_no_file_is_missing(self):
        self.lay_out(None)
        report = self.view()
        self.assertEqual((report["jobs"][0]["missing"], findings(report, "deadlock")), ([1], []))
        self.assertIn("rank 1: left no file", self.execute([job.VIEW, self.output]).stdout)

    def test_cut_short(self):
        ends = [offset + size for offset, size, _ in chunks(STATES[1])]
        created = []
        for length in sorted([0, 7, 64, 100, *random.Random(1).sample(range(ends[-1]), 12),
                              len(STATES[1]) - 1]):
            with self.subTest(length=length):
                self.lay_out(STATES[1][:length])
                report = self.view()
                self.assertEqual(standing(report)["deadlocked"], [])
                if report["unreadable"]:
                    self.assertLess(length, ends[0])
                    self.assertRegex(report["unreadable"][0]["cause"], "empty|cut short")
                    self.assertEqual(report["jobs"][0]["missing"], [1])
                    continue
                self.assertIn([1], [note["ranks"] for note in report["notes"]
                                    if "cut short" in note["text"]])
                created.append(report["ranks"][1]["requests"]["created"])
        self.assertEqual((created, created[-1]), (sorted(created), 8))

    def test_a_chunk_that_is_claimed_but_not_filled_in(self):
        one_of_each = {kind: (offset, size) for offset, size, kind in chunks(STATES[1])}
        for kind, (offset, size) in one_of_each.items():
            with self.subTest(type=kind):
                state = bytearray(STATES[1])
                state[offset + 4:offset + size] = bytes(size - 4)
                self.lay_out(state)
                self.assertEqual(self.view()["jobs"][0]["missing"], [1] if kind == 1 else [])

    def test_damage_leaves_the_other_rank_readable(self):
        used = [index for index, byte in enumerate(STATES[1]) if byte]
        choices = random.Random(2)
        for run in range(15):
            with self.subTest(run=run):
                state = bytearray(STATES[1])
                for index in choices.sample(used, 8):
                    state[index] = choices.choice([0, 0xff, state[index] ^ 0x10])
                self.lay_out(state)
                expected = json.loads((SAMPLE / "rank-0.json").read_text())
                self.assertIn(expected["requests"], [
                    rank["requests"] for rank in self.view("--run", expected["run"])["ranks"]])

    def test_records_of_another_size(self):
        self.output.mkdir()
        state = bytearray(gzip.decompress(
            (SAMPLE.with_name("layout-2") / "rank-1.state.gz").read_bytes()))
        chunk = next(offset for offset, _, kind in chunks(state) if kind == FINDING)
        (stride,) = struct.unpack_from("<I", state, chunk + 12)
        self.assertGreater(stride, FINDING_SIZES[2])
        struct.pack_into("160s", state, chunk + 16 + FINDING_SIZES[1], b"the last member")

        def view(size):
            struct.pack_into("<H", state, chunk + 6, size)
            (self.output / "rank-1.sample.state").write_bytes(state)
            return self.view()

        whole = view(0)
        self.assertEqual(view(stride), whole)
        (finding,) = [each for each in whole["findings"] if "the last member" in each["details"]]
        finding["details"].remove("the last member")
        self.assertEqual(view(FINDING_SIZES[1])["findings"], whole["findings"])
        for impossible in FINDING_SIZES[1] - 1, stride + 1:
            self.assertIn("damaged", json.dumps(view(impossible)["notes"]))

    def test_text_that_is_not_utf_8(self):
        host = 'a"\\\n\x01\x7f\xe9\u20ac\U0001f600'.encode() + b"\xff\xed\xa0\x80\xe2\x82x\xf0\x9f"
        state = bytearray(STATES[1])
        struct.pack_into("72s", state, HOST, host)
        self.lay_out(state)
        self.assertEqual(self.view()["ranks"][1]["host"], host.decode(errors="replace"))

    def test_a_newer_layout_is_named(self):
        self.lay_out(STATES[1][:8] + struct.pack("<I", 4) + STATES[1][12:])
        self.assertIn("layout 4, from a newer mpireq", self.view()["unreadable"][0]["cause"])


if __name__ == "__main__":
    job.main()
