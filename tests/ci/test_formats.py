"""SARIF and JUnit XML."""

import json
from xml.etree import ElementTree

from made_runs import OTHER, SEND, RunsTest
from support.job import VIEW, main
from viewer.reports import Report

HOSTILE = '[a](1) {0} <b>&"]]> \x1b é'


class Formats(RunsTest):
    def setUp(self):
        super().setUp()
        self.source("  " + SEND, OTHER, name="my src/halo#1.c")
        report = Report(name=HOSTILE)
        outside = report.site(stack=[("post", "/opt/library.c", 9), *self.stack(2)])
        self.write(report.finding(site=report.site(stack=self.stack(1, ("main", 2))),
                                  message=HOSTILE, related=[dict(role="created", site=outside)]))

    def test_sarif(self):
        (self.root / ".git").mkdir()
        self.execute([VIEW, "-o", "../run.sarif", "."], cwd=self.output)
        (run,) = json.loads((self.root / "run.sarif").read_text())["runs"]
        (result,) = run["results"]
        self.assertTrue(result["message"]["text"].startswith(
            r'\[a\](1) {{0}} <b>&"\]\]> \\x1b é'), result["message"])
        self.assertEqual(result["locations"][0]["physicalLocation"], dict(
            artifactLocation=dict(uri="my%20src/halo%231.c", uriBaseId="%SRCROOT%"),
            region=dict(startLine=1, endLine=1, startColumn=3, endColumn=16)))
        (related,) = result["relatedLocations"]
        self.assertEqual(related["physicalLocation"]["region"]["startLine"], 2)
        innermost = result["stacks"][1]["frames"][0]["location"]["physicalLocation"]
        self.assertEqual(innermost["artifactLocation"], dict(uri="file:///opt/library.c"))
        self.assertEqual(result["partialFingerprints"]["primaryLocationLineHash"],
                         self.view()["findings"][0]["fingerprint"])
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        self.assertIn("wait on every one", rules[result["ruleId"]]["help"]["text"])
        self.assertIn('"halo%231.c"',
                      self.text("--format=sarif", "--source-root", self.file.parent))

    def test_a_result_with_no_stack_still_has_a_file(self):
        self.leaks([], program="/bin/app")
        (run,) = json.loads(self.text("--format=sarif", "--all-runs"))["runs"]
        self.assertIn("file:///bin/app", str([one["locations"] for one in run["results"]]))

    def test_junit(self):
        self.leaks(2, run="a", name="same", severity="warning")
        self.leaks(run="b", name="same", size=2)
        shown = HOSTILE.replace("\x1b", r"\x1b")
        for options, parts in [([], ["system-out", "error"]),
                               (["--fail-on=warning", "--allow-incomplete"], ["failure"])]:
            self.show("--all-runs", "-o", self.folder / "run.xml", *options, status=None)
            (suite,) = ElementTree.parse(self.folder / "run.xml").getroot()
            self.assertEqual([case.get("name") for case in suite], [shown, "same", "same (run 2)"])
            tags = [part.tag for case in suite for part in case]
            self.assertEqual(tags, ["failure", *parts])
            self.assertEqual([int(suite.get(key)) for key in ("tests", "failures", "errors")],
                             [3, tags.count("failure"), tags.count("error")])
            self.assertEqual(suite[0][0].get("message"), shown + " [leak]")
            self.assertIn(SEND, suite[0][0].text)

    def test_an_unknown_ending_is_told(self):
        self.assertIn("run.yaml as text", self.show("-o", "run.yaml").stderr)
        for options in (["-o", "run.txt"], ["-o", "run.yaml", "--format=json"]):
            self.assertEqual(self.show(*options).stderr, "")


if __name__ == "__main__":
    main()
