"""mpi4py jobs, and the module mpireq."""

import re
import runpy
from pathlib import Path

from interpreter import PYTHON, Mpi4pyTest
from support import job
from support.preloaded import place_of, places

RANKS = Path(__file__).with_name("ranks.py")
MODULES = job.BUILD / "lib/mpireq/python"
COMMAND = ["env", f"PYTHONPATH={MODULES}", PYTHON, "-B", RANKS]


class PythonTest(Mpi4pyTest):
    def test_sites_are_python_lines_with_their_callers(self):
        self.preloaded(*COMMAND, "sites")
        view = self.assert_clean({"irecv": 3, "isend": 3})
        self.assert_created_at(view, places(RANKS, "# EXCHANGE") | places(RANKS, "# PICKLE"))
        self.assertEqual({site["stack"][0]["file"] for site in view["sites"]},
                         {str(RANKS), "<mpi4py>"})
        stacks = [site["stack"] for site in view["sites"]
                  if site["stack"][0]["function"] == "exchange"]
        self.assertEqual({place_of(stack[1:]) for stack in stacks}, places(RANKS, "# CALLER"))

    def test_leak_is_at_the_python_line(self):
        self.preloaded(*COMMAND, "leak")
        self.assert_one_leak(places(RANKS, "# BLAME"))

    def test_threads(self):
        self.preloaded(*COMMAND, "threads")
        view = self.assert_clean({"irecv": 15, "isend": 15})
        self.assert_created_at(view, places(RANKS, "# EXCHANGE"))

    def test_calls_from_a_callback_and_while_handling_an_exception(self):
        self.preloaded(*COMMAND, "callbacks")
        view = self.view()
        self.assertEqual([(each["check"], each["severity"]) for each in view["findings"]],
                         [("bad-argument", "warning")])
        self.assertEqual([rank["requests"]["completed"] for rank in view["ranks"]], [4, 4])

    def test_queries_and_wrapping(self):
        self.preloaded(*COMMAND, "queries")
        self.assert_clean({"irecv": 1, "isend": 1, "collective": 1, "persistent": 1,
                           "generalized": 1})

    def test_queries_without_the_library(self):
        self.execute([*job.launcher(1), *COMMAND, "not_loaded"])

    def test_routines_that_the_mpi_may_lack(self):
        bare = self.execute([*job.launcher(2), *COMMAND, "newer_routines"]).stdout
        self.assertIn("large count ran", bare)
        self.assertEqual(self.preloaded(*COMMAND, "newer_routines").stdout, bare)
        self.assertEqual(self.view()["findings"], [])

    def test_names_are_those_of_c(self):
        module = runpy.run_path(MODULES / "mpireq.py")
        header = (job.BUILD / "include/mpireq/kinds.h").read_text()
        for table in ("KIND", "FLAVOR"):
            constants = re.findall(rf"MPIREQ_{table}_(\w+) = (\d+)", header)
            self.assertEqual(dict(enumerate(module[f"{table}S"])),
                             {int(value): name.lower() for name, value in constants})


job.main()
