"""A bad file is named with its cause and the rest still shows; bad usage is refused by name."""

import json
import os
import random

from reports import Report, ReportTest
from support.job import VIEW, main


def full_report():
    """A report with every kind of index in it."""
    def envelope():
        return dict(direction="send", communicator=0, world_peer=0)

    report = Report(1, 2, end="died", modules=[dict(path="/nowhere/app")], peers=[dict(rank=0)])
    report.site(last=envelope(), time_ns=5, requests=dict(created=1, completed=1, live=0))
    report["frames"].append(dict(module=0, offset=5))
    report["communicators"][0]["site"] = 0
    report["live"] = [dict(site=0, count=1, active=True, envelopes=[envelope()])]
    report["threads"] = [dict(id=1, state="in_call", site=0, awaited=[0], envelopes=[envelope()])]
    return report.finding(site=0, envelope=envelope(), related=[dict(role="created", site=0)])


def changed(path, value):
    report = target = full_report()
    *parents, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    for key in parents:
        target = target[key]
    target[last] = value
    return json.dumps(report).encode()


def leaves(value, path=""):
    if not isinstance(value, (dict, list)):
        return [path[1:]]
    keys = value if isinstance(value, dict) else range(len(value))
    return [leaf for key in keys for leaf in leaves(value[key], f"{path}.{key}")]


class BadFiles(ReportTest):
    def setUp(self):
        super().setUp()
        self.write(Report(0, 2))
        self.file = self.output / "rank-1.j1.json"

    def assert_refused(self, cause):
        result = self.show("--format", "json")
        self.assertRegex(result.stderr, f"^mpireq-view: cannot read .*{self.file.name}: .*{cause}")
        view = json.loads(result.stdout)
        self.assertEqual([rank["rank"] for rank in view["ranks"]], [0])
        self.assertEqual(view["jobs"][0]["missing"], [1])
        self.assertEqual(len(view["unreadable"]), 1)

    def test_causes(self):
        for content, cause in [
                (b"", "empty"), (changed("pid", 1)[:200], "truncated"), (b"ELF\xff", "not JSON"),
                (b'{"name": "left-pad"}', "not a rank's report"), (b"[1]", "not a rank's report"),
                (changed("format", 2), "newer format 2"), (b"[" * 9999 + b"]" * 9999, "32 levels"),
                (changed("sites.0.calls", -1), r"\.sites\[0\]\.calls is not an integer of 0"),
                (changed("requests", {}), r"\.requests\.created is missing"),
                (changed("size", 2**40), "size is"), (changed("rank", 2), "rank is 2"),
                (changed("run", "../up"), "letters, digits"), (changed("end", "gone"), "gone")]:
            with self.subTest(cause):
                self.file.write_bytes(content)
                self.assert_refused(cause)

    def test_every_index_is_checked(self):
        self.write(full_report())
        self.assertEqual(self.view()["unreadable"], [])
        indexes = ("site", "communicator", "module", "world_peer", "stack.0", "awaited.0", "first",
                   "stride", "peers.0.rank")
        paths = [path for path in leaves(full_report()) if path.endswith(indexes)]
        self.assertEqual(len(paths), 19)
        for path in paths:
            with self.subTest(path):
                self.file.write_bytes(changed(path, 2))
                self.assert_refused("(lists only|outside the limits)")

    def test_a_huge_file_or_a_pipe_is_not_read(self):
        self.file.touch()
        os.truncate(self.file, 257 << 20)
        self.assert_refused("256 MiB")
        self.file.unlink()
        os.mkfifo(self.file)
        self.assert_refused("not a regular file")

    def test_a_foreign_state(self):
        self.file = self.file.with_suffix(".state")
        self.file.write_text("no state at all")
        self.assert_refused("state")

    def test_other_files_and_unknown_keys_are_passed_over(self):
        for name in ("rank-1.j1.json.77.tmp", ".hidden.json", "rank-0.j1.state", "log.txt"):
            (self.output / name).write_text("junk")
        report = Report(1, 2, later={"key": [1]}).finding("check-of-the-future")
        self.file.write_text(json.dumps(report, sort_keys=True, indent=1), encoding="utf-8-sig",
                             newline="\r\n")
        view = self.view()
        self.assertEqual((len(view["ranks"]), view["unreadable"]), (2, []))
        self.assertEqual(view["findings"][0]["check"], "check-of-the-future")

    def test_extreme_values_never_crash_it(self):
        chance = random.Random(1)
        values = [0, -1, 2**63 - 1, -2**63, 2**64 - 1, "", "x" * 500, None, [], 1.5]
        for path in leaves(full_report()):
            self.file.write_bytes(changed(path, chance.choice(values)))
            with self.subTest(path):
                self.show(chance.choice(["--details", "--brief", "--format=json", "--format=csv"]))


class BadUsage(ReportTest):
    def test_nothing_readable(self):
        self.assertIn("No such file", self.show(status=2).stderr)
        self.output.mkdir()
        self.assertIn("has no report", self.show(status=2).stderr)
        (self.output / "rank-0.j1.json").touch()
        self.assertRegex(self.show(status=2).stderr, "is empty\n.*no readable report")
        # It tries again and again, as the job may be starting, but complains once.
        self.assertEqual(self.show("--watch", status=2).stderr, self.show(status=2).stderr)

    def test_options(self):
        self.write(Report())
        before = (self.output / "rank-0.j1.json").read_bytes()
        for options, words in [
                (["--colour"], "--colour"), (["--format=xml"], "xml"), (["--rank", "3-1"], "3-1"),
                (["--rank", "0,"], "0,4-7"), (["--rank", "5"], "0 to 0"), (["--top", "0"], "--top"),
                (["--fail-on", "note"], "note"), (["--brief", "--format", "csv"], "--brief"),
                (["-o", "no/such"], "no/such"), (["-o", "/dev/full"], "No space"),
                (["-o", self.output / "rank-0.j1.json"], "overwrite"),
                (["--watch", "--format=json", "-o", "-"], "needs --output"),
                (["--state-dir", "gone"], "gone")]:
            with self.subTest(options):
                result = self.show(*options, status=2)
                self.assertIn(words, result.stderr)
                self.assertEqual(result.stdout, "")
        self.assertEqual((self.output / "rank-0.j1.json").read_bytes(), before)
        self.assertIn("--fail-on", self.execute([VIEW, "--help"]).stdout)


if __name__ == "__main__":
    main()
