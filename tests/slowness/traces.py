"""Reads what --format perfetto and --format otf2 write."""

import collections
import json
import re

from support.job import VIEW


def chrome_events(test, *options):
    text = test.execute([VIEW, "--format", "perfetto", *options, test.output]).stdout
    phases = collections.defaultdict(list)
    for event in json.loads(text)["traceEvents"]:
        phases[event["ph"]].append(event)
    return phases


def chrome_arrows(test):
    """The microseconds from each message's send to the end of its receive."""
    events = chrome_events(test)
    sent = {event["id"]: event["ts"] for event in events["s"]}
    return [event["ts"] - sent[event["id"]] for event in events["f"]]


def otf2_arrows(test):
    """The same from an archive, which must be valid. Each message has a tag of its own."""
    folder = test.folder / f"{test.output.name}-{len(list(test.folder.iterdir()))}.otf2"
    test.execute([VIEW, "--format", "otf2", "-o", folder, test.output])
    anchor, = folder.glob("*.otf2")
    printer = test.on_path("otf2-print")
    test.assertEqual(test.execute([printer, "--silent", "--warnings-as-errors", anchor]).stderr, "")
    text = test.execute([printer, anchor]).stdout
    sent = {(own, peer, tag): int(time) for own, time, peer, tag
            in re.findall(r"MPI_I?SEND +(\d+) +(\d+) +Receiver: (\d+).*Tag: (\d+)", text)}
    return [(int(time) - sent[peer, own, tag]) / 1e3 for own, time, peer, tag
            in re.findall(r"MPI_I?RECV +(\d+) +(\d+) +Sender: (\d+).*Tag: (\d+)", text)]


def assert_arrows_run_forwards(test, count):
    for arrows in chrome_arrows(test), otf2_arrows(test):
        test.assertEqual(len(arrows), count)
        test.assertGreaterEqual(min(arrows), 0)


def skew_clock(folder, rank, offset_ns, drift, host):
    """Makes a rank's report as it would be with a clock that is set wrong and runs fast."""
    path, = folder.glob(f"rank-{rank}.*json")
    report = json.loads(path.read_text())
    report["host"] = host or report["host"]
    report["events"]["start_unix_ns"] += offset_ns
    report["events"]["ticks_per_second"] = round(report["events"]["ticks_per_second"] / (1 + drift))
    path.write_text(json.dumps(report))
