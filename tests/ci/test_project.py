"""A user's project, under an installed mpireq, as docs/ci.md and docs/sites.md describe it."""

import json
import os
import re
import shutil
from pathlib import Path

from support.job import BUILD, CC, LIMIT, TESTS, JobTest, launcher, main, marked_lines

CMAKE = Path(os.environ["TEST_CMAKE"])
PAGE = (TESTS.parent / "docs/ci.md").read_text()
BUG = "MPI_Irecv(&edges[1], 1, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_WORLD, &requests[1]); // BLAME"


def commands_in(language):
    blocks = re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)
    return [re.findall(r"mpireq-(?:run|view) .*", block) for block in blocks]


class Project(JobTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "tools"
        self.execute([CMAKE, "--install", BUILD, "--prefix", self.prefix])

    def shell(self, command, project, status=0):
        path = f"{self.prefix}/bin:{CMAKE.parent}:{os.environ['PATH']}"
        return self.execute(["bash", "-ec", command], status, {"PATH": path}, cwd=project)

    def check_out(self, name):
        return shutil.copytree(TESTS / "ci/project", self.folder / name)

    def build(self, project, *options):
        program, *flags, _, _ = launcher(1)
        self.execute([CMAKE, "-S", project, "-B", project / "build", "-G", "Ninja",
                      f"-DMPI_C_COMPILER={CC}", f"-DMPIEXEC_EXECUTABLE={program}",
                      f"-DMPIEXEC_PREFLAGS={';'.join(flags)}", *options])
        self.execute([CMAKE, "--build", project / "build"])

    def test_from_a_baseline_to_one_new_bug(self):
        (run, sarif, junit, gate), (record,) = commands_in("sh")
        self.assertEqual(commands_in("yaml"), [[run, sarif, gate], [run, gate, junit]])
        old = self.check_out("old")
        self.build(old, "-DCMAKE_C_FLAGS=-g -O0", "-DRANKS=1")
        self.shell(f"{run}; {record}; {gate}", old)
        (known,) = json.loads((old / "mpireq-baseline.json").read_text())["findings"]

        new = self.check_out("new one")
        shutil.copy(old / "mpireq-baseline.json", new)
        source = new / "src/halo.c"
        source.write_text("\n\n\n" + source.read_text().replace("// PLANT", BUG))
        self.build(new, "-DCMAKE_C_FLAGS=-g -O2", "-DRANKS=2")
        self.shell(f"{run}; {sarif}; {junit}", new)
        self.assertIn("SUMMARY: 1 error\n", self.shell(gate, new, status=1).stdout)
        (result,) = json.loads((new / "mpireq.sarif").read_text())["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/halo.c")
        self.assertEqual([place["region"]["startLine"]], marked_lines(source))
        self.assertIn('failures="1"', (new / "mpireq.xml").read_text())
        both = json.loads(self.shell("mpireq-view --format json reports", new).stdout)["findings"]
        self.assertIn(known["fingerprint"], [one["fingerprint"] for one in both])

        source.write_text(source.read_text().replace(BUG, ""))
        self.build(new, "-DWITH_MPIREQ=ON", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.check_added_tests(new)

    def check_added_tests(self, project):
        for only in ("", "-R leaks"):
            done = self.shell(f"ctest --test-dir build -j2 {only}", project, status=8)
            self.assertEqual(re.findall(r"\d - (.*) \(Failed\)", done.stdout), ["leaks"])
        suite = json.loads(self.shell("mpireq-view --all-runs --format json build/mpireq-reports",
                                      project).stdout)
        self.assertEqual([(job["name"], job["size"]) for job in suite["jobs"]],
                         [("clean <1>", 2), ("known", 1), ("leaks", 1), ("suppressed", 1)])
        self.assertEqual([rank["check_mode"] for rank in suite["ranks"]], [True] * 2 + [False] * 3)
        self.assertEqual([one["tests"] for one in suite["findings"]],
                         [["known", "leaks", "suppressed"]])

    def test_parallel_runs_in_one_folder_stay_apart(self):
        program = self.compile(TESTS / "ci/project/src/halo.c")
        arguments = {"one": [], "two": [], "clean": ["clean", "", "a;b"]}
        runs = [self.start(self.tracked(program, *words, ranks=1, options=["-q", "--name", name]))
                for name, words in arguments.items()]
        self.assertEqual([run.wait(LIMIT) for run in runs], [0, 0, 0])
        suite = self.view("--all-runs")
        self.assertEqual([job["name"] for job in suite["jobs"]], sorted(arguments))
        self.assertEqual([one["tests"] for one in suite["findings"]], [["one", "two"]])

    def test_modules(self):
        start = Path("/usr/share/modules/init/bash")
        if not start.exists():
            self.missing("Environment Modules")
        job = " ".join([*launcher(1), str(self.compile(TESTS / "ci/project/src/halo.c"))])
        self.execute(["bash", "-ec", f"""
            . {start}; module use {self.prefix}/share/modulefiles
            module load mpireq-always; {job}
            module unload mpireq-always; {job}
            module load mpireq; {job}
            mpireq-view --all-runs -o all.json"""])
        self.assertEqual(len(json.loads((self.folder / "all.json").read_text())["jobs"]), 1)


if __name__ == "__main__":
    main()
