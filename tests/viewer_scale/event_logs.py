"""Writes the event logs of a job that never ran.

Each rank exchanges with both neighbours in a ring, and every fourth step ends in an MPI_Allreduce.
"""

import argparse
import json
import re
from pathlib import Path

HEADER = Path(__file__).resolve().parents[2] / "report/format/event_log.hpp"
ENTRIES = re.findall(r"(?m)^  ROW\((\w+),", HEADER.read_text())
ROUTINES = ["MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Allreduce"]
EVENTS_OF_A_PERIOD = 21


def entry(name: str, *values: int) -> bytes:
    encoded = bytearray([ENTRIES.index(name) + 1])
    for value in values:
        bits = value * 2 if value >= 0 else -value * 2 - 1
        while bits >= 128:
            encoded.append(bits & 127 | 128)
            bits >>= 7
        encoded.append(bits)
    return bytes(encoded)


def call(routine: str, ticks: int, *entries: bytes) -> bytes:
    return entry("enter", ROUTINES.index(routine), ticks) + b"".join(entries) + entry("leave", 900)


def step(rank: int, ranks: int, any_source: bool) -> bytes:
    left, right = (rank - 1) % ranks, (rank + 1) % ranks
    posts = [call("MPI_Irecv", 20_000 + rank % 7 * 100 if tag == 0 else 100,
                  entry("receive", 1, -1 if any_source else peer, tag, 1024, 1),
                  entry("request", -3 if tag == 0 else 1))
             for tag, peer in enumerate([left, right])]
    posts += [call("MPI_Isend", 100, entry("send", 1, peer, tag, 1024, 1), entry("request", 1))
              for tag, peer in enumerate([right, left])]
    ends = [entry("complete_from", -3, left, 0, 1), entry("complete_from", 1, right, 1, 1)]
    return b"".join(posts) + call("MPI_Waitall", 700 - rank % 7 * 100, *ends,
                                  entry("complete", 1) * 2)


def generate(folder: Path, ranks: int, periods: int, options: argparse.Namespace) -> None:
    folder.mkdir()
    start = (entry("thread", 0) + entry("ranks", 0, 1, ranks)
             + entry("communicator", 1, 9, ranks, 0)
             + entry("stretch", 1, int.from_bytes(b"MPI_INT", "little"), 0, 0, 0)
             + entry("signature"))
    reductions = [call("MPI_Allreduce", 100, entry("collective", 1, number + 1, -1))
                  for number in range(periods)]
    for rank in range(ranks):
        name = f"rank-{rank}.job"
        log = start + (4 * step(rank, ranks, options.any_source)).join([b"", *reductions])
        (folder / f"{name}.events").write_bytes(log)
        (folder / f"{name}.json").write_text(json.dumps(dict(
            format=1, tool="mpireq", run="run", job="job", rank=rank, size=ranks, end="finalized",
            check_mode=not options.trace, start_unix_ns=1, elapsed_ns=periods * 103_000,
            profiled_ns=periods * 103_000, mpi_ns=0, wait_ns=0, findings=[], host="host",
            requests=dict(created=0, started=0, completed=0, freed=0, live=0, peak_live=0,
                          by_kind={}),
            frames=[dict(function="step", file="ring.c", line=line + 1) for line in range(4)],
            sites=[dict(routine=routine, stack=[index], calls=1)
                   for index, routine in enumerate(ROUTINES)],
            events=dict(layout=1, file=f"{name}.events", bytes=len(log), start_unix_ns=1,
                        ticks_per_second=10**9, timed=options.trace, sites=list(range(4))))))
