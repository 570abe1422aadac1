"""Writes rank reports, for what no small job can be made to say."""

import json

from support.job import VIEW, JobTest

SECOND = 10**9


class Report(dict):
    def __init__(self, rank=0, size=1, run="r1", job="j1", **members):
        super().__init__(
            format=1, tool="mpireq", run=run, job=job, rank=rank, size=size, pid=100 + rank,
            program="app", end="finalized", start_unix_ns=SECOND, elapsed_ns=10 * SECOND,
            profiled_ns=10 * SECOND, mpi_ns=0, wait_ns=0, findings=[], frames=[], sites=[],
            requests=dict(created=0, started=0, completed=0, freed=0, live=0, peak_live=0,
                          by_kind={}),
            communicators=[dict(id="w", name="MPI_COMM_WORLD", type="communicator",
                                ranks=[dict(first=0, stride=1, count=size)])])
        self.update(members)

    def site(self, routine="MPI_Isend", stack=(("exchange", "src/halo.c", 42),), **members):
        """Adds a site whose frames are (function, file, line), and gives its index."""
        first = len(self["frames"])
        self["frames"] += [dict(function=name, file=file, line=line) for name, file, line in stack]
        self["sites"].append({"routine": routine, "calls": 1,
                              "stack": list(range(first, len(self["frames"]))), **members})
        self["mpi_ns"] += members.get("time_ns", 0)
        return len(self["sites"]) - 1

    def finding(self, check="leak", site=None, **members):
        self["findings"].append({
            "check": check, "severity": "error", "count": 1, "message": f"a {check}",
            "site": self.site() if site is None else site, **members})
        return self


class ReportTest(JobTest):
    def write(self, *reports, name=None):
        self.output.mkdir(parents=True, exist_ok=True)
        for report in reports:
            path = self.output / (name or f"rank-{report['rank']}.{report['job']}.json")
            path.write_text(json.dumps(report))

    def show(self, *options, status=0):
        return self.execute([VIEW, *options, self.output], status=status)

    def text(self, *options):
        return self.show(*options).stdout
