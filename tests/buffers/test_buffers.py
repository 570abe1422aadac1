"""buffer-size and buffer-type, and the buffers of one-sided operations with no request."""

import re
from pathlib import Path

from support import job
from support.job import VIEW, marked_lines, once
from support.preloaded import PreloadedTest

HERE = Path(__file__).parent


def line_in(source, stack):
    return next((frame["line"] for frame in stack
                 if Path(frame.get("file") or "").name == source.name), None)


def expected(source, flags):
    # A sanitizer's allocator is not glibc's.
    holds = {None: True, "heap ": not job.SANITIZER_OPTIONS, "-O0 ": "-O0" in flags}
    marks = ((number, re.search(r"(?://|!) (heap |-O0 )?(buffer-\w+)( warning)?$", line))
             for number, line in enumerate(source.read_text().splitlines(), 1))
    return {(number, mark[2], "warning" if mark[3] or mark[2] == "buffer-type" else "error")
            for number, mark in marks if mark and holds[mark[1]]}


class Buffers(PreloadedTest):
    def check(self, name, *flags, arguments=(), ranks=1, compiler=None):
        source = HERE / name
        self.output = self.folder / f"out-{len(list(self.folder.iterdir()))}"
        old_module = ["-fallow-argument-mismatch"] * (source.suffix == ".f90")  # MPICH 3's
        self.program = self.compile(source, "-w", "-fno-optimize-sibling-calls", *old_module,
                                    *flags, compiler=compiler)
        # MPI reads past these programs' buffers, which a sanitizer would not allow.
        sanitizer = {"ASAN_OPTIONS": f"{job.SANITIZER_OPTIONS}:replace_intrin=0"}
        self.preloaded(self.program, *arguments, ranks=ranks, MPIREQ_CHECK=1, MPIREQ_WATCHPOINTS=0,
                       **(sanitizer if job.SANITIZER_OPTIONS else {}))
        view = self.view()
        self.assertEqual(view["notes"], [])
        self.assertEqual({(line_in(source, each["stack"]), each["check"], each["severity"])
                          for each in view["findings"]}, expected(source, flags))
        return view["findings"]

    def assert_says(self, findings, *messages):
        self.assertEqual(set(messages) - {each["message"] for each in findings}, set())

    def assert_related(self, findings, name, *roles):
        source = HERE / name
        self.assertLessEqual(
            {(role, line) for role in roles for line in marked_lines(source, f"// {role}")},
            {(other["role"], line_in(source, other["stack"]))
             for each in findings for other in each["related"]})

    def test_variables_and_a_collected_folder(self):
        findings = self.check("variables.c")
        self.assert_says(
            findings,
            "the buffer of MPI_Send needs 12 bytes for 3 of MPI_INT, but the variable 'table' "
            "(array of 6 int) has 8 from byte 16 on",
            "the buffer of MPI_Send is given as MPI_LONG, but 'cells.mass' holds double")
        self.execute([VIEW, "--collect", self.output])
        self.program.unlink()
        self.assertEqual(self.view()["findings"], findings)

    @once
    def test_variables_unoptimised(self):
        self.check("variables.c", "-O0")

    @once
    def test_variables_with_clang(self):
        self.check("variables.c", compiler=self.on_path("clang"))

    def fortran(self, *flags):
        if not job.FC:
            self.skipTest("this MPI has no Fortran")
        self.assert_says(self.check("variables.f90", *flags),
                         "the buffer of MPI_Bsend needs 24 bytes for 6 of MPI_INTEGER, but the "
                         "common block /settings/ has 20")

    def test_fortran(self):
        self.fortran()

    @once
    def test_fortran_unoptimised(self):
        self.fortran("-O0")

    def test_heap(self):
        findings = self.check("heap.cpp", "-lstdc++", ranks=2)
        if not job.SANITIZER_OPTIONS:
            self.assert_related(findings, "heap.cpp", "allocated")
            self.assert_says(findings, "the receive buffer of MPI_Gather needs 16 bytes for 4 of "
                                       "MPI_INT, but its heap block has 12")

    @once
    def test_blocks_that_are_freed_unseen(self):
        plugin = self.compile(HERE / "unseen.c", "-shared", "-fPIC", "-DPLUGIN", name="plugin.so")
        self.check("unseen.c", "-ldl", arguments=[plugin])

    def test_one_sided(self):
        findings = self.check("one_sided.c", ranks=2)
        self.assert_related(findings, "one_sided.c", "created", "other")
        self.assert_says(findings,
                         "the origin buffer of MPI_Put changed before the operation was completed")


if __name__ == "__main__":
    job.main()
