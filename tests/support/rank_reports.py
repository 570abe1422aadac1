"""Reads the ranks' own reports, and the stacks in them."""

import json
import subprocess
import tempfile
from pathlib import Path

from support import job


def reports_in(folder):
    reports = [json.loads(path.read_text()) for path in Path(folder).glob("rank-*.json")]
    return sorted(reports, key=lambda report: report["rank"])


def reports_now(test):
    """What another host would read, if the running ranks were killed now."""
    with tempfile.TemporaryDirectory(dir=test.folder) as copies:
        for path in test.output.glob("*.state"):
            state = bytearray(path.read_bytes())
            if len(state) > job.START_TIME:
                state[job.START_TIME] ^= 1
                (Path(copies) / path.name).write_bytes(state)
        test.execute([job.VIEW, "--collect", copies], status=None)
        return reports_in(copies)


def await_reports(test, process, condition, what):
    """Returns the first reports of the running job that meet the condition."""
    seen = []

    def look():
        if process.poll() is not None:
            test.fail(f"the job ended before {what}: {process.communicate()}")
        seen[:] = reports_now(test)
        return seen and condition(seen)

    test.wait_until(look, what)
    return seen


def lines_of(report, stack, program):
    """The lines of a stack's frames in this program, innermost first."""
    frames = [report["frames"][index] for index in stack["stack"]]
    addresses = [hex(frame["offset"] - 1) for frame in frames if "module" in frame
                 and report["modules"][frame["module"]]["path"] == str(program)]
    places = subprocess.run(["addr2line", "-e", program], input="\n".join(addresses), text=True,
                            capture_output=True, check=True, timeout=job.LIMIT).stdout
    numbers = [place.rsplit(":")[-1].split()[0] for place in places.splitlines()]
    return [int(number) for number in numbers if number.isdigit() and number != "0"]
