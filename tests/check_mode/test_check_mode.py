"""--check finds each fault at its line, and lets near misses pass."""

import re
from pathlib import Path

from support import job
from support.job import LIBRARY, TESTS, marked_lines
from support.preloaded import PreloadedTest, places

HERE = Path(__file__).parent
CASES = TESTS / "cases"
MPI_4 = not job.MPI.startswith(("openmpi", "mpich-3"))  # by MPI_VERSION


def line_in(source, stack):
    return next((frame["line"] for frame in stack
                 if Path(frame.get("file") or "").name == source.name), None)


def marks(source, words):
    lines = enumerate(source.read_text().splitlines(), 1)
    found = ((number, re.search(f"// ({words})( MPI-4)?$", line)) for number, line in lines)
    return {(mark[1], number) for number, mark in found if mark and (MPI_4 or not mark[2])}


class CheckTest(PreloadedTest):
    def findings(self, program, *arguments, check=1, watchpoints=0, **options):
        self.output = self.folder / f"out-{len(list(self.folder.iterdir()))}"
        self.preloaded(program, *arguments, MPIREQ_CHECK=check, MPIREQ_WATCHPOINTS=watchpoints,
                       **options)
        view = self.view()
        # After a refused call, the order of events is not known.
        self.assertEqual([note for note in view["notes"] if "order of all" not in note["text"]], [])
        return view["findings"]

    def assert_blamed(self, findings, source, check, rank, count):
        self.assertEqual({(each["check"], each["severity"], *each["ranks"]) for each in findings},
                         {(check, "error", rank)})
        self.assertEqual(sum(each["count"] for each in findings), count)
        self.assertEqual({line_in(source, each["stack"]) for each in findings},
                         set(marked_lines(source)))


class Programs(CheckTest):
    def test_faults(self):
        source = HERE / "faults.cpp"
        # MPI copies from buffers that this program has freed, which a sanitizer would not allow.
        findings = self.findings(self.compile(source, "-w", "-fno-optimize-sibling-calls"),
                                 ASAN_OPTIONS=f"{job.SANITIZER_OPTIONS}:replace_intrin=0")
        expected = marks(source, r"buffer-\w+|stale-handle|leak")
        if job.SANITIZER_OPTIONS:  # Its operator delete does not call free.
            expected -= {("buffer-freed", line) for line in marked_lines(source, "delete[] array")}
        self.assertEqual({(each["check"], line_in(source, each["stack"])) for each in findings},
                         expected)
        related = {(other["role"], line_in(source, other["stack"]))
                   for each in findings for other in each["related"]}
        self.assertEqual(marks(source, "created|completed|freed|other") - related, set())
        self.assertEqual({tuple(each["ranks"]) for each in findings}, {(0, 1)})
        self.assertEqual([each["message"] for each in findings if each["severity"] != "error"],
                         ["the send buffer of MPI_Send_init was freed before this start of its "
                          "request"])

    def test_near_misses(self):
        source = HERE / "near_misses.c"
        findings = self.findings(self.compile(source, "-w"), watchpoints=1)
        self.assertEqual([(each["check"], line_in(source, each["stack"])) for each in findings],
                         [("bad-argument", *marked_lines(source, "REFUSED"))])

    def test_limits_are_announced_and_give_no_finding(self):
        self.preloaded(self.compile(HERE / "limits.c", "-w"), ranks=1, MPIREQ_CHECK=1)
        view = self.view()
        self.assertEqual(view["findings"], [])
        notes = " ".join(note["text"] for note in view["notes"])
        self.assertIn("too intricate", notes)
        self.assertIn("one-sided operations were open", notes)
        self.assertIn("kept MPI's handle values", notes)

    def test_a_tool_that_lets_calls_pass_keeps_mpis_handles(self):
        jobs = TESTS / "jobs"
        tool = self.compile(jobs / "other_tool.c", "-shared", "-fPIC", "-DBY_DLSYM")
        self.preloaded(self.compile(jobs / "by_profiling_name.c"), ranks=1,
                       preload=[LIBRARY, tool], MPIREQ_CHECK=1)
        view = self.view()
        self.assertEqual(view["findings"], [])
        self.assertIn("leaves MPI's handle values as they are",
                      " ".join(note["text"] for note in view["notes"]))

    def test_a_request_completed_past_mpireq_is_refused_and_seems_leaked(self):
        source = HERE / "past_mpireq.c"
        for check, outcome in (0, "completed"), (1, "refused"):
            with self.subTest(outcome):
                self.output = self.folder / outcome
                done = self.preloaded(self.built(source), ranks=1, MPIREQ_CHECK=check)
                self.assertEqual(done.stdout.splitlines()[0], outcome)
                self.assertEqual("handed to MPI past mpireq" in done.stderr,
                                 check == 1 and not job.MPI.startswith("mpich"))
                self.assert_one_leak(places(source, "BLAME"))


class Python(CheckTest):
    def test_mpi4pys_own_arrays_are_not_the_programs_fault(self):
        self.require_system_mpi4py()
        self.assertEqual(self.findings("/usr/bin/python3", HERE / "objects.py"), [])


class Cases(CheckTest):
    def case(self, name):
        return self.built(CASES / name, "-w")

    def test_datatype_that_get_contents_returns_again(self):
        name = "bug_get_contents.c"
        self.assert_blamed(self.findings(self.case(name)), CASES / name, "buffer-modified", 0, 1)

    def test_derived_datatype(self):
        self.assertEqual(self.findings(self.case("ok_derived_type_mpich3.c")), [])

    def test_columns_of_one_matrix(self):
        """More than one operation may compare one by one, which would be noted."""
        self.assertEqual(self.findings(self.case("grow_columns.c"), "12000"), [])

    def test_handle_overwritten(self):
        name = "bug_handle_overwritten.c"
        self.assert_blamed(self.findings(self.case(name)), CASES / name, "leak", 0, 99)

    def test_send_buffer_reused(self):
        name = "bug_send_buffer_reused.c"
        self.assert_blamed(self.findings(self.case(name)), CASES / name, "buffer-modified", 0, 2)

    def test_stale_copy(self):
        source = CASES / "bug_stale_copy.cpp"
        for arguments in ([], ["later"]):
            findings = self.findings(self.case(source.name), *arguments)
            self.assert_blamed(findings, source, "stale-handle", 0, 1)
            self.assertEqual(
                [(each["role"], line_in(source, each["stack"])) for each in findings[0]["related"]],
                [("created", *marked_lines(source, "MPI_Irecv")),
                 ("completed", *marked_lines(source, "MPI_Waitall"))])


class Fortran(CheckTest):
    def setUp(self):
        super().setUp()
        if not job.FC:
            self.skipTest("this MPI has no Fortran")
        probe = self.folder / "probe.f90"
        probe.write_text("use mpi_f08\nend\n")
        if self.execute([job.FC, "-fsyntax-only", probe], status=None).returncode != 0:
            self.skipTest("this gfortran cannot read this MPI's module files")

    def test_mixed_modules(self):
        program = self.compile(CASES / "ok_fortran_mixed.f90")
        for check in (0, 1):
            self.assertEqual(self.findings(program, check=check), [])

    def test_requests_that_bindings_write_into(self):
        self.assertEqual(self.findings(self.compile(HERE / "bindings.f90")), [])

    def run_section(self, source):
        """The receive may write over the allocator's records, and so end the job."""
        self.execute([*job.launcher(2), *self.inside(MPIREQ_CHECK=1), self.compile(source)],
                     status=None)
        view = self.view()
        return view, [each for each in view["findings"]
                      if each["severity"] == "error" and each["check"] != "crash"]

    def test_section(self):
        source = CASES / "bug_fortran_section.f90"
        _, errors = self.run_section(source)
        self.assert_blamed(errors, source, "buffer-freed", 1, 1)
        self.assertIn("array section", errors[0]["hint"])

    def test_section_of_assumed_rank_is_correct(self):
        if job.OPEN_MPI:
            self.skipTest("Open MPI's mpi_f08 is given a temporary too")
        source = self.folder / "section.f90"
        text = (CASES / "bug_fortran_section.f90").read_text().replace("use mpi", "use mpi_f08")
        source.write_text(text.replace("integer :: rank, req,",
                                       "type(MPI_Request) :: req\n  integer :: rank,"))
        view, _ = self.run_section(source)
        self.assertEqual(([rank["end"] for rank in view["ranks"]], view["findings"]),
                         (["finalized"] * 2, []))


if __name__ == "__main__":
    job.main()
