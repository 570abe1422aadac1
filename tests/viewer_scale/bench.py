#!/usr/bin/env python3
"""Measures the viewer on generated runs of 200 sites a rank. Exits 1 if it misses a target.

10,000 ranks take about 1 GB of space in $TMPDIR.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from generate import generate

MOST_SECONDS = 15
MOST_MIB = 1024
MOST_HTML_MB = 10
MOST_GROWTH = 1.5  # of the time and the memory for each rank, from the smallest run


class Cost(NamedTuple):
    seconds: float
    mib: float
    output_mb: float


def measure(viewer: Path, folder: Path, output: Path) -> Cost:
    start = time.monotonic()
    command = [str(viewer), "--format", output.suffix[1:], "-o", str(output), str(folder)]
    pid = os.posix_spawn(viewer, command, os.environ)
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"{viewer} failed")
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024, output.stat().st_size / 1e6)


def misses(form: str, cost: Cost, time_growth: float, memory_growth: float) -> list[str]:
    limits = [("time", cost.seconds, MOST_SECONDS), ("memory", cost.mib, MOST_MIB),
              ("size", cost.output_mb if form == "html" else 0, MOST_HTML_MB),
              ("growth of time", time_growth, MOST_GROWTH),
              ("growth of memory", memory_growth, MOST_GROWTH)]
    return [name for name, value, limit in limits if value > limit]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewer", type=Path, default=Path("build/bin/mpireq-view"))
    parser.add_argument("--ranks", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--formats", nargs="+", default=["text", "html"])
    parser.add_argument("--all-to-all", action="store_true", help="each rank sends to every rank")
    arguments = parser.parse_args()

    print("format   ranks  seconds     MiB  output MB  time/rank  memory/rank")
    smallest: dict[str, Cost] = {}
    failed = False
    for ranks in sorted(arguments.ranks):
        scale = ranks / min(arguments.ranks)
        with tempfile.TemporaryDirectory(prefix="mpireq-scale-") as name:
            generate(Path(name, "run"), ranks, arguments.all_to_all)
            for form in arguments.formats:
                output = Path(name, f"output.{form}")
                cost = min(measure(arguments.viewer, Path(name, "run"), output) for _ in range(3))
                base = smallest.setdefault(form, cost)
                growth = (cost.seconds / base.seconds / scale, cost.mib / base.mib / scale)
                # The files of an all-to-all exchange grow with the square of the ranks.
                missed = misses(form, cost, growth[0] / scale**arguments.all_to_all, growth[1])
                failed = failed or bool(missed)
                print(f"{form:6} {ranks:7} {cost.seconds:8.2f} {cost.mib:7.0f} "
                      f"{cost.output_mb:10.2f} {growth[0]:9.2f}x {growth[1]:11.2f}x",
                      *(f"MISSED {target}" for target in missed), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
