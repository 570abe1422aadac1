"""Writes runs whose stacks lead into source files that the tests write too."""

import os

from viewer.reports import Report, ReportTest

SEND = "MPI_Isend(a);"
OTHER = "MPI_Isend(b);"


class RunsTest(ReportTest):
    def source(self, *lines, name="src/halo.c"):
        """Starts a new checkout with this file, and a new output folder."""
        self.checkouts = getattr(self, "checkouts", 0) + 1
        self.root = self.folder / f"checkout {self.checkouts}"
        self.output = self.root / "out"
        self.file = self.root / name
        self.file.parent.mkdir(parents=True)
        self.file.write_text("\n".join(lines) + "\n")
        os.utime(self.file, (0, 0))

    def stack(self, line, *callers):
        return [(name, str(self.file), at) for name, at in [("exchange", line), *callers]]

    def leaks(self, *stacks, run="r1", severity="error", **members):
        """Writes a run with a leak at each stack, or at each line."""
        report = Report(run=run, job=f"j{run}", **members)
        for stack in stacks:
            site = report.site(stack=self.stack(stack) if isinstance(stack, int) else stack)
            report.finding(site=site, severity=severity)
        self.write(report)

    def lines(self, *options):
        return sorted(one["stack"][0]["line"] for one in self.view(*options)["findings"])
