"""Whatever the program does and whatever fails in mpireq, the job's outcome is its own.

TEST_FAILURES is the number of allocations that are made to fail in turn, and TEST_SIGNALS the
number of runs for each way out of a signal handler.
"""

import os
import random
import re
from pathlib import Path

from support import job
from support.job import TESTS, own_lines
from support.preloaded import LEVELS, PreloadedTest, place_of, places

HERE = Path(__file__).parent
CASES = TESTS / "cases"


class Programs(PreloadedTest):
    def test_allocator_over_static_memory(self):
        program = self.built(CASES / "ok_static_allocator.c", "-w")
        self.skip_unless_it_runs_bare(program)
        for level, variables in LEVELS.items():
            self.output = self.folder / level
            self.assertEqual(self.preloaded(program, **variables).stdout, "last=9\n")
            self.assertEqual(self.view()["findings"], [])

    def test_python_under_pytest(self):
        self.require_system_mpi4py()
        source = CASES / "bug_leak_under_pytest.py"
        done = self.preloaded("/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider",
                              source, MPIREQ_CHECK=1)
        self.assertEqual(done.stdout.count("1 passed"), 2)
        self.assertEqual([(each["check"], each["ranks"], {place_of(each["stack"])})
                          for each in self.view()["findings"]],
                         [("leak", [0], places(source, "BLAME"))])
        self.assertEqual(self.view()["findings"][0]["tests"],
                         [f"{source.name}::test_drops_a_request"])

    def surprise(self, scenario):
        program = self.built(HERE / "surprises.c", "-fno-optimize-sibling-calls")
        return self.start([*self.inside(), program, scenario])

    def test_closing_all_descriptors(self):
        process = self.surprise("closes_descriptors")
        self.wait_until((self.folder / "closed").exists, "the descriptors to be closed")
        earlier = self.view()["ranks"][0]["elapsed_ns"]
        self.wait_until(lambda: self.view_copies()["ranks"][0]["elapsed_ns"] > earlier, "a copy")
        (rank,) = self.view()["ranks"]
        self.assertEqual((rank["end"], rank["requests"]["completed"]), ("running", 12))
        (self.folder / "go").touch()
        self.assertEqual(process.wait(job.LIMIT), 0)
        self.assertEqual(self.view()["ranks"][0]["end"], "died")

    def test_a_child_does_not_keep_the_rank_alive(self):
        self.assertEqual(self.surprise("outlived_by_child").wait(job.LIMIT), 0)
        end = self.view()["ranks"][0]["end"]
        (self.folder / "go").touch()
        self.assertEqual(end, "died")

    def as_without_mpireq(self, scenario):
        command = [self.built(HERE / "surprises.c", "-fno-optimize-sibling-calls"), scenario]
        bare = self.execute([*job.launcher(2), *command]).stdout
        for level, variables in LEVELS.items():
            self.output = self.folder / f"{scenario}-{level}"
            self.assertEqual(self.preloaded(*command, **variables).stdout, bare)
            yield self.view()

    def test_error_handler_that_jumps(self):
        for call in "wait", "posts", "a_collective":
            for view in self.as_without_mpireq(f"jumps_out_of_{call}"):
                self.assertEqual(view["findings"], [])
                noted = any("was left by a jump" in note["text"] for note in view["notes"])
                self.assertEqual(noted, call == "a_collective")

    def test_single_wait_with_the_error_of_an_array(self):
        for view in self.as_without_mpireq("wait_fails_in_status"):
            self.assertNotIn("error", [finding["severity"] for finding in view["findings"]])

    def test_fatal_code_that_is_not_one_of_mpi(self):
        command = [self.built(HERE / "surprises.c", "-fno-optimize-sibling-calls"),
                   "callback_returns_its_own_code"]
        bare = self.execute(command, status=None).returncode
        self.execute([*self.inside(), *command], status=bare)


class Faults(PreloadedTest):
    def without_memory(self, first, how, level):
        self.output = self.folder / f"{first}-{how}-{level}"
        program = self.built(HERE / "no_memory.c", "-rdynamic")
        done = self.preloaded(program, first, how, ranks=1, **LEVELS[level])
        self.assertIn("sum 858\n", done.stdout)
        return int(re.search(r"allocations (\d+)", done.stdout)[1]), own_lines(done.stderr)

    def test_each_stage_without_memory(self):
        count = int(os.environ.get("TEST_FAILURES", "2"))
        choices = random.Random(job.MPI)
        for level in LEVELS:
            total, lines = self.without_memory(0, "once", level)
            self.assertEqual((total > 200, lines), (True, []))
            # The last ones are the report's. The watchdog's are not the same in each run.
            numbers = [total - 20, *choices.sample(range(1, total - 20), min(count, total - 21))]
            for first in numbers:
                how = choices.choice(["once", "on"])
                with self.subTest(first=first, how=how, level=level):
                    _, lines = self.without_memory(first, how, level)
                    self.assertLessEqual(len(lines), 1 if how == "once" else 3, lines)
                    if not lines:  # The standard library can do without some of its buffers.
                        self.execute([job.VIEW, "--fail-on", "warning", self.output])
                    shown = self.execute([job.VIEW, self.output], status=None).stdout
                    self.assertNotRegex(shown, r"(?m)^(error|warning):")

    def test_signal_handler_that_interrupts_mpireq(self):
        program = self.built(HERE / "interrupted.c")
        for way in "exit", "abort", "jump":
            for seed in range(int(os.environ.get("TEST_SIGNALS", "2"))):
                with self.subTest(way=way, seed=seed):
                    self.execute([*self.inside(MPIREQ_CHECK=int(seed % 4 != 3)), program, way,
                                  seed], status=7)


job.main()
