"""The three Fortran bindings, with each other and with C, and the module mpireq."""

import re
import unittest
from pathlib import Path

from support import job
from support.preloaded import KEPT, PreloadedTest, calls, places

HERE = Path(__file__).parent
INCLUDE = job.BUILD / "include/mpireq"
ANSWERS = ["irecv basic", "isend basic", "persistent persistent", "collective basic", "null null",
           "unknown unknown", "unknown unknown"]
needs_f08 = unittest.skipIf(job.MPI.startswith("mpich-3"), "this build has no module mpi_f08")


class FortranTest(PreloadedTest):
    def program(self, name):
        flags = [f"-J{KEPT.name}", "-fallow-argument-mismatch"]
        parts = [self.built(HERE / "c_side.c", "-c", name="c_side.o"),
                 self.built(HERE / "c_side.f90", "-c", *flags, name="interface.o"),
                 self.built(INCLUDE / "mpireq.f90", "-c", *flags, "-std=f2008", "-Wall", "-Wextra",
                            "-Werror", name="mpireq.o")]
        return self.built(HERE / f"{name}.f90", *flags, *parts)

    def test_include_file_with_c_and_a_destructor(self):
        result = self.preloaded(self.program("include_file"))
        self.assertEqual(result.stdout.splitlines(), [f"{answer}: 0" for answer in ANSWERS])
        view = self.assert_clean({"irecv": 1, "isend": 1, "persistent": 1, "collective": 1})
        self.assert_created_at(view, places(HERE / "include_file.f90", "SITE")
                               | places(HERE / "c_side.c", "SITE"))
        self.assertEqual(calls(view)["MPI_Wait"], 2 * 3)

    def test_leak_is_at_the_fortran_line(self):
        self.preloaded(self.program("include_file"), "leak")
        self.assert_one_leak(places(HERE / "include_file.f90", "BLAME"))

    def test_queries_without_the_library(self):
        result = self.execute([*job.launcher(2), self.program("include_file")])
        self.assertEqual(result.stdout.splitlines(), ["unknown unknown: 1"] * len(ANSWERS))

    @needs_f08
    def test_all_bindings_in_one_program(self):
        self.preloaded(self.program("modules"))
        view = self.assert_clean({"irecv": 2, "isend": 2, "persistent": 2})
        self.assert_created_at(view, places(HERE / "modules.f90", "SITE")
                               | places(HERE / "c_side.c", "SITE"))
        once = {"MPI_Irecv": 2, "MPI_Isend": 1, "MPI_Issend": 1, "MPI_Wait": 4, "MPI_Recv_init": 1,
                "MPI_Send_init": 1, "MPI_Startall": 3, "MPI_Waitall": 3, "MPI_Request_free": 2,
                "MPI_Finalize": 1}
        self.assertEqual(calls(view), {routine: 2 * count for routine, count in once.items()})

    @needs_f08
    def test_f08_without_ierror_and_the_older_module(self):
        self.preloaded(self.program("../cases/ok_fortran_mixed"))
        view = self.assert_clean({"irecv": 1, "isend": 1})
        self.assertEqual([rank["requests"]["completed"] for rank in view["ranks"]], [2, 2])
        source = HERE / "../cases/ok_fortran_mixed.f90"
        self.assert_created_at(view, places(source, "call MPI_Isend")
                               | places(source, "call MPI_Irecv"))

    @needs_f08
    def test_interleaved_sections_pass_the_buffer_checks(self):
        if "unsupported" in self.preloaded(self.program("sections"), MPIREQ_CHECK=1).stdout:
            self.skipTest("MPI_SUBARRAYS_SUPPORTED is false")
        view = self.assert_clean({"irecv": 1, "isend": 1})
        self.assert_created_at(view, places(HERE / "sections.f90", "SITE"))
        self.assertEqual({site["bytes"] for site in view["sites"] if site["kind"]}, {2 * 4096 * 4})

    def test_constants_and_names_are_those_of_c(self):
        constant = r"(MPIREQ_(?:KIND|FLAVOR)_\w+) = (\d+)"
        header = (INCLUDE / "kinds.h").read_text()
        module = (INCLUDE / "mpireq.f90").read_text()
        self.assertEqual(re.findall(constant, module), re.findall(constant, header))
        tables = "".join(re.findall(r"\[character.*?\]", module, re.DOTALL))
        names = [name.split("_", 2)[2].lower() for name, _ in re.findall(constant, header)]
        self.assertEqual(re.findall(r"'(\w+)'", tables), names)


job.main()
