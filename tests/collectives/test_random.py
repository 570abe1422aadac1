"""Random collectives, many of them with one rank's arguments changed, against the standard's rule.

They are persistent and never started, so MPI survives any mismatch.
"""

import random

from support.job import JobTest, main
from support.preloaded import calls

RANKS, CASES = 4, 80
# Datatypes by their signatures.
TYPES = {"i": "MPI_INT", "f": "MPI_FLOAT", "ii": "MPI_2INT", "fi": "MPI_FLOAT_INT", "fifi": "fifi"}
HEAD = f"""#include "tests/support/scenario.h"
#define OWN(type, ...) ((type[]){{__VA_ARGS__}})[rank]
static int in[999], out[999], starts[] = {{0, 30, 60, 90}};
int main(void) {{
  MPI_Comm parents[3], comms[{CASES}], half; MPI_Request requests[{CASES}]; MPI_Datatype fifi;
  start_world(NULL);
#if MPI_VERSION >= 4
  MPI_Type_contiguous(2, MPI_FLOAT_INT, &fifi); MPI_Type_commit(&fifi);
  parents[0] = WORLD;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &parents[1]);
  MPI_Cart_create(WORLD, 1, &size, (int[]){{1}}, 0, &parents[2]);"""
TAIL = f"""  for (int at = 0; at < {CASES}; ++at) MPI_Request_free(&requests[at]);
#endif
  return MPI_Finalize();
}}"""
PLAIN, ACROSS, RING = range(3)


def own(c_type, values):
    return f"OWN({c_type}, {', '.join(map(str, values))})"


class Case:
    """`sides` holds each rank's datatype and counts, for sending and for receiving."""

    def __init__(self, chance):
        self.parent = chance.choice([PLAIN, PLAIN, ACROSS, RING])
        self.name = chance.choice(["Neighbor_allgather", "Neighbor_alltoall"] if self.parent == RING
                                  else ["Gather", "Scatter", "Allgather", "Alltoall"])
        self.has_counts = chance.random() < 0.6
        self.root = chance.randrange(RANKS) if self.name in ("Gather", "Scatter") else None
        unit = chance.choice(["i", "fi"])
        lengths = {}

        def length(sender, receiver):
            key = sender, None if "llgather" in self.name else receiver
            return lengths.setdefault(key if self.has_counts else None, 2 * chance.randrange(3))

        self.sides = {}
        for rank in range(RANKS):
            for sends in True, False:
                repeats = chance.choice([1, 2])
                self.sides[rank, sends] = [unit * repeats, [
                    length(*((rank, peer) if sends else (peer, rank))) // repeats
                    for peer in self.peers(rank)]]
        if chance.random() < 0.7:
            side = self.sides[chance.randrange(RANKS), chance.random() < 0.5]
            if chance.random() < 0.5:
                side[0] = chance.choice(list(TYPES))
            else:
                side[1] = [count + chance.randrange(2) for count in side[1]]

    def peers(self, rank):
        return {PLAIN: list(range(RANKS)), ACROSS: list(range(1 - rank % 2, RANKS, 2)),
                RING: [(rank - 1) % RANKS, (rank + 1) % RANKS]}[self.parent]

    def takes_array(self, sends):
        return self.has_counts and ("lltoall" in self.name or sends == (self.name == "Scatter"))

    def one_count(self, rank, sends):
        peers = self.peers(rank)
        return self.sides[rank, sends][1][peers.index(self.root) if self.root in peers else 0]

    def signature(self, rank, sends, peer):
        datatype, counts = self.sides[rank, sends]
        return datatype * (counts[self.peers(rank).index(peer)] if self.takes_array(sends)
                           else self.one_count(rank, sends))

    def is_faulty(self):
        return any(self.signature(sender, True, receiver) != self.signature(receiver, False, sender)
                   for sender in range(RANKS) for receiver in self.peers(sender)
                   if self.root in (None, sender if self.name == "Scatter" else receiver))

    def root_as_passed(self, rank):
        if self.parent == PLAIN:
            return self.root
        if rank % 2 != self.root % 2:
            return self.root // 2
        return "MPI_ROOT" if rank == self.root else "MPI_PROC_NULL"

    def side_as_passed(self, sends):
        sides = [self.sides[rank, sends] for rank in range(RANKS)]
        arrays = [f"(int[]){{{', '.join(map(str, counts))}}}" for _, counts in sides]
        counts = (f"{own('int*', arrays)}, starts" if self.takes_array(sends)
                  else own("int", (self.one_count(rank, sends) for rank in range(RANKS))))
        return f"{counts}, {own('MPI_Datatype', (TYPES[name] for name, _ in sides))}"

    def call(self, at):
        root = "" if self.root is None else own("int", map(self.root_as_passed, range(RANKS))) + ","
        return (f"MPI_{self.name}{'v' * self.has_counts}_init(out, {self.side_as_passed(True)}, "
                f"in, {self.side_as_passed(False)}, {root} comms[{at}], MPI_INFO_NULL, "
                f"&requests[{at}]);")


class Random(JobTest):
    def test_exactly_the_faulty_calls_are_found(self):
        chance = random.Random(15)
        cases = [Case(chance) for _ in range(CASES)]
        lines = HEAD.splitlines() + [f"MPI_Comm_dup(parents[{case.parent}], &comms[{at}]);"
                                     for at, case in enumerate(cases)]
        faulty = [len(lines) + 1 + at for at, case in enumerate(cases) if case.is_faulty()]
        self.assertTrue(CASES / 4 < len(faulty) < CASES * 3 / 4)
        source = self.folder / "random.c"
        lines += [case.call(at) for at, case in enumerate(cases)]
        source.write_text("\n".join([*lines, TAIL]))
        self.execute(self.tracked(self.compile(source, "-O0"), ranks=RANKS))
        view = self.view()
        if "MPI_Comm_dup" not in calls(view):
            self.skipTest("this MPI has no persistent collectives")
        self.assertCountEqual([each["stack"][0]["line"] for each in view["findings"]
                               if each["check"] == "collective-mismatch"], faulty)


if __name__ == "__main__":
    main()
