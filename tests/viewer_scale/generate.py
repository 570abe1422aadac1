#!/usr/bin/env python3
"""Writes the reports of a large job that never ran, for measuring the viewer."""

import argparse
import json
import random
from pathlib import Path
from typing import Any

SITES = 200
DEPTH = 12
FRAMES = 600
ROUTINES = [("MPI_Isend", "isend"), ("MPI_Irecv", "irecv"), ("MPI_Waitall", ""),
            ("MPI_Allreduce", ""), ("MPI_Test", ""), ("MPI_Bcast", "")]
NEIGHBOURS = [-484, -22, -1, 1, 22, 484]  # a stencil in three dimensions

Json = dict[str, Any]


def make_site(index: int, chance: random.Random) -> Json:
    routine, kind = ROUTINES[index % len(ROUTINES)]
    calls = chance.randrange(1000, 100_000)
    time_ns = calls * chance.randrange(1000, 2000) * SITES // (index + 20)
    callers = [SITES + (index // (level + 2) + 36 * level) % (FRAMES - SITES)
               for level in range(DEPTH - 1)]
    site: Json = {
        "routine": routine, "stack": [index, *callers], "calls": calls, "timed_calls": calls,
        "time_ns": time_ns, "min_ns": 300, "max_ns": time_ns // 50, "bytes": calls * 5000,
        "sizes": {"2048": calls // 2, "4096": calls - calls // 2},
        "last": {"direction": "send", "communicator": 0, "tag": index, "bytes": 5000,
                 "datatype": "MPI_DOUBLE"}}
    if kind:
        site["kind"] = kind
        site["requests"] = {"created": calls, "completed": calls, "live": 0, "peak_live": 6,
                            "wait_ns": time_ns // 4, "samples": 500, "lifetime_ns": 9_000_000,
                            "overlap_ns": chance.randrange(9_000_000)}
    return site


def make_profile(seed: int) -> Json:
    chance = random.Random(seed)
    sites = [make_site(index, chance) for index in range(SITES)]
    by_kind = {kind: sum(site["calls"] for site in sites if site.get("kind") == kind)
               for kind in ("isend", "irecv")}
    created = sum(by_kind.values())
    mpi_ns = sum(site["time_ns"] for site in sites)
    return {
        "elapsed_ns": 200 * 10**9, "profiled_ns": 200 * 10**9, "mpi_ns": mpi_ns,
        "wait_ns": mpi_ns // 6,
        "requests": {"created": created, "started": 0, "completed": created, "freed": 0,
                     "live": 0, "peak_live": 12, "by_kind": by_kind},
        "findings": [{"check": "freed-receive", "severity": "warning", "site": 1, "count": 1,
                      "message": "an active receive was freed"}],
        "modules": [{"path": "/nowhere/solver", "build_id": "00" * 20}],
        "frames": [{"module": 0, "offset": 0x401000 + 97 * index} for index in range(FRAMES)],
        "sites": sites,
        "timeline": {"interval_ns": 10**9, "live": [chance.randrange(13) for _ in range(200)]}}


def generate(folder: Path, size: int, all_to_all: bool = False) -> None:
    steps = range(size) if all_to_all else NEIGHBOURS
    folder.mkdir(parents=True, exist_ok=True)
    # Encoding each rank's own figures would take far longer than the viewer does.
    profiles = [json.dumps(make_profile(seed), separators=(",", ":")) for seed in range(61)]
    for rank in range(size):
        head = {
            "format": 1, "tool": "mpireq", "run": "scale", "job": "scale", "rank": rank,
            "size": size, "host": f"node{rank // 64}", "pid": 1000 + rank, "program": "solver",
            "end": "finalized", "start_unix_ns": 1_700_000_000 * 10**9,
            "communicators": [{"id": "world", "name": "MPI_COMM_WORLD", "type": "communicator",
                               "ranks": [{"first": 0, "stride": 1, "count": size}]}],
            "peers": [{"rank": peer, "messages": 5000, "bytes": 25_000_000 + rank}
                      for peer in sorted({(rank + step) % size for step in steps})]}
        text = json.dumps(head)[:-1] + "," + profiles[rank % len(profiles)][1:]
        (folder / f"rank-{rank}.scale.json").write_text(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("ranks", type=int)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.ranks)
