"""The pairing of messages in reports that have batches in place of an event log."""

import itertools
import random

from support.job import main
from viewer.reports import Report, ReportTest

ANY = -1
INT, LONG = ([("MPI_INT", 1)], [("MPI_LONG", 1)])


class Rank(Report):
    def __init__(self, rank, size=2, **members):
        super().__init__(rank, size, messages=dict(signatures=[], channels=[]), **members)

    def channel(self, receives, peer, tag, *batches, ordered=True, communicator="w"):
        """A batch is (line, stretches, count), and optionally a dict of further keys."""
        signatures = self["messages"]["signatures"]
        written = []
        for line, stretches, count, *more in batches:
            signatures.append(dict(stretches=[dict(type=name, bytes=size)
                                              for name, size in stretches]))
            site = self.site("MPI_Recv" if receives else "MPI_Send", [("f", "app.c", line)])
            written.append({"site": site, "signature": len(signatures) - 1, "count": count,
                            "bytes": 8, **dict(*more)})
        self["messages"]["channels"].append(dict(
            receives=receives, peer=peer, tag=tag, communicator_id=communicator, batches=written,
            ordered=len(written) * ordered))
        return self

    def sends(self, *arguments, **options):
        return self.channel(False, *arguments, **options)

    def receives(self, *arguments, **options):
        return self.channel(True, *arguments, **options)


def lines_of(finding):
    return [each["stack"][0]["line"] for each in [finding, *finding.get("related", [])]]


class Reports(ReportTest):
    def found(self, *ranks):
        for path in self.output.glob("*"):
            path.unlink()
        self.write(*ranks)
        self.shown = self.view()
        return sorted((each["check"], each["count"], lines_of(each))
                      for each in self.shown["findings"])

    def test_only_a_whole_record_of_receives_makes_a_message_unmatched(self):
        sender = Rank(0).sends(1, 0, (10, INT, 3))
        self.assertEqual(self.found(sender, Rank(1)), [("unmatched", 3, [10])])
        cut = Rank(1)
        cut["messages"]["cut_short"] = True
        for receiver in (cut, Rank(1, end="died"), Rank(1, end="aborted"),
                         Rank(1, communicators=[])):
            self.assertEqual(self.found(sender, receiver), [])
        self.assertEqual(self.found(Rank(0, end="died").sends(1, 0, (10, INT, 3)), Rank(1)), [])

    def test_a_missing_or_unchecked_receiver_is_announced(self):
        for others in ([], [Report(1, 2)]):
            self.assertEqual(self.found(Rank(0).sends(1, 0, (10, INT, 3)), *others), [])
            self.assertIn("left no record", str(self.shown["notes"]))

    def test_a_wildcard_may_have_taken_the_message_of_a_missing_rank(self):
        receiver = Rank(1, 3).receives(ANY, 0, (20, LONG, 1), (21, INT, 1), ordered=False)
        self.assertEqual(self.found(Rank(0, 3).sends(1, 0, (10, INT, 1)), receiver), [])
        self.assertIn("totals only", str(self.shown["notes"]))

    def test_totals_name_each_line_that_may_be_guilty(self):
        sender = Rank(0).sends(1, 0, (10, INT, 1), (11, INT, 1))
        self.assertEqual(self.found(sender, Rank(1).receives(0, 0, (20, INT, 1))),
                         [("unmatched", 1, [11])])
        self.assertEqual(self.found(sender, Rank(1).receives(0, ANY, (20, INT, 1))),
                         [("unmatched", 1, [11, 10])])

    def test_doubtful_operations_give_no_finding(self):
        sender = Rank(0).sends(1, 0, (10, LONG, 1, dict(doubtful=1)), (11, INT, 1))
        self.assertEqual(self.found(sender, Rank(1).receives(0, 0, (20, INT, 1))), [])

    def test_a_doubtful_receive_of_another_type_is_named_as_the_other_cause(self):
        receiver = Rank(1).receives(0, 0, (20, LONG, 1, dict(doubtful=1)))
        self.assertEqual(self.found(Rank(0).sends(1, 0, (10, INT, 1)), receiver),
                         [("unmatched", 1, [10, 20])])

    def test_a_bad_record_is_refused_by_name(self):
        for key, value, cause in (("signature", 5, "signature 5"), ("site", 9, "site 9")):
            self.found(Rank(0).sends(1, 0, (10, INT, 1, {key: value})), Rank(1))
            self.assertIn(cause, self.shown["unreadable"][0]["cause"])
        for bad, cause in ((Rank(0).sends(2, 0), "peer"), (Rank(0).sends(1, ANY), "tag"),
                           (Rank(0).sends(1, 0, (10, [], 1)), "signature's length")):
            self.found(bad, Rank(1))
            self.assertIn(cause, self.shown["unreadable"][0]["cause"])

    def test_signatures_against_comparing_each_byte(self):
        generator = random.Random(1)
        sender, receiver, expected = Rank(0), Rank(1), {}
        for case in range(1, 600):
            unit = [(name, generator.randint(1, 3)) for name in "ab"]
            rows = [unit * generator.randint(0, 3) + unit[:1]
                    + [("b", generator.randint(1, 3))] * generator.randint(0, 1) for _ in "sr"]
            size = generator.randint(1, 200)
            sender.sends(1, case, (case, rows[0], 1, dict(bytes=size)))
            receiver.receives(0, case, (case, rows[1], 1, dict(bytes=size + 5)))
            sent, received = ("".join(name * count for name, count in row) * size for row in rows)
            if offsets := [at for at in range(size) if sent[at] != received[at]]:
                expected[case] = f"at byte {offsets[0]} "
        self.found(sender, receiver)
        self.assertEqual({lines_of(each)[0]: each["message"].split("of")[0]
                          for each in self.shown["findings"]}, expected)

    def test_totals_against_trying_every_order(self):
        generator = random.Random(2)
        ranks, expected = [Rank(number, 3) for number in range(3)], set()
        for case in range(1, 400):
            def draw(peers, tags):
                return [(generator.choice(peers), generator.choice(tags),
                         generator.choice([INT, INT, LONG]))
                        for _ in range(generator.randint(1, 5))]
            sends, receives = draw([0, 1], [0, 1]), draw([0, 1, ANY, ANY], [0, 1, ANY, ANY])
            for operations in (sends, receives):
                for peer, tag in sorted({each[:2] for each in operations}):
                    rank, other = (peer, 2) if operations is sends else (2, peer)
                    batches = [(case, each[2], 1) for each in operations if each[:2] == (peer, tag)]
                    ranks[rank].channel(rank == 2, other, tag, *batches, ordered=False,
                                        communicator=str(case))
            if not any(all(taker[0] in (ANY, send[0]) and taker[1] in (ANY, send[1])
                           and taker[2] == send[2] for send, taker in zip(sends, order))
                       for order in itertools.permutations(receives, len(sends))):
                expected.add(case)
        self.assertEqual({lines[0] for _, _, lines in self.found(*ranks)}, expected)
        self.assertTrue(100 < len(expected) < 350)


if __name__ == "__main__":
    main()
