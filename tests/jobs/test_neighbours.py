"""A second PMPI tool sees its calls, and mpireq sees them too or admits that it does not."""

from pathlib import Path

from support import job
from support.job import LIBRARY
from support.preloaded import PreloadedTest, calls, place_of, places

HERE = Path(__file__).parent


class NeighbourTest(PreloadedTest):
    def tool(self, way):
        return self.built(HERE / "other_tool.c", "-shared", "-fPIC", f"-D{way}", name=f"{way}.so")

    def run_ring(self, *preload):
        result = self.preloaded(self.built(HERE / "world.c"), "ring", ranks=1, preload=preload)
        self.assertEqual(result.stdout, "other tool: 1 sends, 1 waits\n")

    def check_both_see_all(self, *preload):
        self.run_ring(*preload)
        view = self.assert_clean({"irecv": 1, "isend": 1}, ranks=1)
        self.assertEqual(calls(view), dict.fromkeys(
            ["MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Finalize"], 1))
        self.assert_created_at(view, places(HERE / "exchange.h", "SITE"))
        self.assertEqual({place_of(site["stack"]) for site in view["sites"]
                          if site["routine"] == "MPI_Waitall"},
                         places(HERE / "exchange.h", "MPI_Waitall"))

    def check_admits(self, words):
        view = self.view()
        self.assertEqual(view["findings"], [])
        self.assertIn(words, view["notes"][0]["text"])

    def test_linked_tool_before(self):
        self.check_both_see_all(self.tool("LINKED"), LIBRARY)

    def test_linked_tool_after(self):
        self.check_both_see_all(LIBRARY, self.tool("LINKED"))

    def test_dlsym_tool_before(self):
        self.check_both_see_all(self.tool("BY_DLSYM"), LIBRARY)

    def test_dlsym_tool_after(self):
        self.check_both_see_all(LIBRARY, self.tool("BY_DLSYM"))

    def test_dlopen_tool_after(self):
        self.check_both_see_all(LIBRARY, self.tool("BY_DLOPEN"))

    def test_tool_that_takes_mpireq_for_the_mpi_library(self):
        self.run_ring(LIBRARY, self.tool("BY_DLADDR"))
        self.check_admits("was called past mpireq")

    def test_dlopen_tool_before_hides_calls(self):
        self.run_ring(self.tool("BY_DLOPEN"), LIBRARY)
        self.check_admits("put libmpireq.so before it")

    def test_profiling_name_with_a_tool_that_defines_it(self):
        result = self.preloaded(self.built(HERE / "by_profiling_name.c"), ranks=1,
                                preload=[LIBRARY, self.tool("BOTH_NAMES")])
        self.assertEqual(result.stdout, "other tool: 1 sends, 1 waits\n")
        self.assert_clean({"isend": 1}, ranks=1)

    def test_profiling_name_with_a_dlsym_tool_is_no_leak(self):
        result = self.preloaded(self.built(HERE / "by_profiling_name.c"), ranks=1,
                                preload=[LIBRARY, self.tool("BY_DLSYM")])
        self.assertEqual(result.stdout, "other tool: 1 sends, 0 waits\n")
        self.check_admits("PMPI_Waitall was called past mpireq")


job.main()
