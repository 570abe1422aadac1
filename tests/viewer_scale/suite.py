#!/usr/bin/env python3
"""Measures --all-runs on generated runs in one folder. Exits 1 if it misses its target."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import make_profile

MOST_SECONDS = 10
RANKS = 4
SITES = 40


def generate_suite(folder: Path, runs: int) -> None:
    profile = make_profile(0)
    del profile["sites"][SITES:]
    profile["communicators"] = [{"id": "world", "name": "MPI_COMM_WORLD", "type": "communicator",
                                 "ranks": [{"first": 0, "stride": 1, "count": RANKS}]}]
    for run in range(runs):
        profile["findings"][0]["site"] = run % SITES
        body = json.dumps(profile)[1:]
        for rank in range(RANKS):
            head = {"format": 1, "tool": "mpireq", "run": f"run{run}", "job": f"{run:010}",
                    "name": f"test{run}", "rank": rank, "size": RANKS, "pid": rank,
                    "end": "finalized", "start_unix_ns": 10**18 + run}
            (folder / f"rank-{rank}.{run:010}.json").write_text(f"{json.dumps(head)[:-1]},{body}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewer", type=Path, default=Path("build/bin/mpireq-view"))
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--formats", nargs="+", default=["text", "json", "sarif", "junit"])
    arguments = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory(prefix="mpireq-suite-") as folder:
        generate_suite(Path(folder), arguments.runs)
        for form in arguments.formats:
            start = time.monotonic()
            subprocess.run([arguments.viewer, "--all-runs", "--format", form, folder],
                           stdout=subprocess.DEVNULL, check=True)
            seconds = time.monotonic() - start
            missed = missed or seconds > MOST_SECONDS
            print(f"{form:6} {arguments.runs} runs of {RANKS} ranks: {seconds:.2f} s", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
