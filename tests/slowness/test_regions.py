"""Regions, from each language."""

from support import job
from support.job import TESTS, VIEW, main, once
from support.preloaded import KEPT, PreloadedTest, calls

HERE = TESTS / "slowness"
ODD = '<b>"sum",\n\x1b[2J'
PYTHON = """
import mpireq
from mpi4py import MPI

@mpireq.region("step")
def step():
    MPI.COMM_WORLD.Barrier()

with mpireq.region("Lösung"):
    step()
    step()
"""


class Regions(PreloadedTest):
    def program(self):
        return self.built(HERE / "regions.cpp", "-lstdc++")

    def counts(self):
        return {each["name"]: each["calls"] for each in self.view()["regions"]}

    @once
    def test_each_region_has_its_own_time(self):
        self.preloaded(self.program(), "phases")
        self.assertEqual(self.counts(),
                         {"set-up": 4, "solve": 4, ODD: 4, "recursion": 8, "left open": 2})
        view = self.view()
        regions = {each["name"]: each for each in view["regions"]}
        self.assertGreaterEqual(regions["set-up"]["seconds"], 0.099)
        self.assertEqual(regions["set-up"]["mpi_seconds"], 0)
        self.assertGreater(regions[ODD]["mpi_seconds"], 0.2)
        self.assertGreater(regions[ODD]["seconds"] - regions[ODD]["mpi_seconds"], 0.299)
        self.assertLess(regions[ODD]["efficiency"]["load_balance"], 0.6)
        self.assertGreaterEqual(regions["solve"]["seconds"], regions[ODD]["seconds"])
        # A recursion counts once, so these three fit into the run.
        self.assertLess(sum(regions[name]["seconds"] for name in ("set-up", "solve", "recursion")),
                        sum(rank["elapsed_ns"] for rank in view["ranks"]) / 1e9)
        text = self.execute([VIEW, self.output]).stdout
        self.assertIn("set-up", text)
        self.assertNotIn("\x1b", text)

    @once
    def test_a_region_has_no_time_of_an_earlier_thread(self):
        self.preloaded(self.program(), "one_thread_after_another")
        region, = self.view()["regions"]
        self.assertGreater(region["seconds"] - region["mpi_seconds"], 0.199)

    def test_pcontrol(self):
        self.preloaded(self.program(), "pcontrol")
        self.assertEqual(self.counts(), {"named": 2, "MPI_Pcontrol(7)": 2})
        self.assertEqual(calls(self.view())["MPI_Barrier"], 4)

    @once
    def test_past_the_limits(self):
        self.preloaded(self.program(), "too_many", ranks=1)
        self.assertEqual(len(self.counts()), 4096)
        self.assertEqual({note["text"] for note in self.view()["notes"]},
                         {"over 4,096 regions were named: later ones are not shown",
                          "regions that lie over 16 deep are not shown"})

    @once
    def test_without_the_library(self):
        self.assertEqual(self.execute([*job.launcher(2), self.program(), "phases"]).stderr, "")

    def test_fortran(self):
        if not job.FC:
            self.skipTest("this MPI has no Fortran wrapper")
        module = self.built(job.BUILD / "include/mpireq/mpireq.f90", "-c", f"-J{KEPT.name}",
                            name="mpireq.o")
        self.preloaded(self.built(HERE / "regions.f90", f"-I{KEPT.name}", module, name="fortran"))
        self.assertEqual(self.counts(), {"solve": 2, "MPI_Pcontrol(6)": 2})

    def test_python(self):
        self.require_system_mpi4py()
        self.preloaded("/usr/bin/python3", "-B", "-c", PYTHON,
                       PYTHONPATH=job.BUILD / "lib/mpireq/python")
        self.assertEqual(self.counts(), {"Lösung": 2, "step": 4})


main()
