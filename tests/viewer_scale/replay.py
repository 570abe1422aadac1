#!/usr/bin/env python3
"""Measures the replay of generated event logs. Exits 1 if it misses a target.

The default size takes 1.5 GB of space in $TMPDIR.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from bench import measure
from event_logs import EVENTS_OF_A_PERIOD, generate

LEAST_EVENTS_PER_SECOND = 5e6
MOST_MIB = 1000 * 1e6 / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewer", type=Path, default=Path("build/bin/mpireq-view"))
    parser.add_argument("--ranks", type=int, default=1000)
    parser.add_argument("--events", type=int, default=100_000, help="of each rank")
    parser.add_argument("--any-source", action="store_true", help="in every receive")
    parser.add_argument("--trace", action="store_true", help="logs of --trace, not of --check")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="mpireq-scale-") as name:
        run, output = Path(name, "run"), Path(name, "output.json")
        generate(run, options.ranks, -(-options.events // EVENTS_OF_A_PERIOD), options)
        cost = measure(options.viewer, run, output)
        log = json.loads(output.read_text())["jobs"][0]["event_log"]
    rate = log["events"] / cost.seconds
    missed = rate < LEAST_EVENTS_PER_SECOND or cost.mib > MOST_MIB or log["order_coverage"] < 1
    print(f"{log['events']:,} events in {cost.seconds:.1f} s: {rate / 1e6:.1f} million a second, "
          f"in {cost.mib:.0f} MiB" + " MISSED" * missed)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
