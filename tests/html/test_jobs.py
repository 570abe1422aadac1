"""The page of real jobs."""

import shutil

from pages import PageTest
from support.job import BUILD, TESTS, VIEW, kill_tree, main, marked_lines

PROGRAMS = TESTS / "html/programs"


class Jobs(PageTest):
    def test_the_demo_shows_its_faulty_line(self):
        self.execute(self.tracked(self.compile(TESTS.parent / "scripts/demo_halo.c")))
        self.open()
        self.assertEqual(self.page.text("#findings h3"),
                         "error200 send requests were never completedleak")
        self.assertRegex(self.page.text("#findings pre"), r"^\d+MPI_Isend\(&heat\[1\], ")

    def test_lines_lie_outside_a_copy_of_our_headers(self):
        shutil.copytree(BUILD / "include", self.folder / "vendor")
        source = PROGRAMS / "wrapped.cpp"
        # As a system folder, the build's own is searched last.
        program = self.compile(source, "-O0", "-Ivendor", f"-isystem{BUILD}/include")
        self.execute(self.tracked(program, ranks=1))
        self.open()
        self.assertIn("vendor/mpireq/request/", self.text("--format", "json"))
        places = dict(zip(self.routines(), self.page.each("#sites tr.row button > .place")))
        self.assertEqual([places[name] for name in ("MPI_Irecv", "MPI_Isend", "MPI_Waitall")],
                         [f"wrapped.cpp:{line}" for line in marked_lines(source)])

    def test_a_symbol_that_is_not_text(self):
        program = self.compile(TESTS.parent / "scripts/demo_halo.c", "-g0", "-O0")
        program.write_bytes(program.read_bytes().replace(b"exchange_halo", b"\xff\x1b[</script>X"))
        self.execute(self.tracked(program, ranks=1))
        self.open()
        self.assertIn(r"MPI_Isend in \xff\x1b[", self.page.text("#findings"))

    def is_deadlocked(self):
        shown = self.execute([VIEW, self.output], status=None)
        return "ranks 0-3 are deadlocked" in shown.stdout

    def test_the_wait_for_graph(self):
        program = self.compile(PROGRAMS / "pipeline.c")
        job = self.start(self.tracked(program, ranks=4))
        self.wait_until(self.is_deadlocked, "the deadlock")
        kill_tree(job)  # its ranks spin
        self.open()
        self.assertIn("ranks 0-3 are deadlocked", self.page.each(".answer")[0])
        self.assertEqual(sorted(self.page.each(".edge")),
                         [f"rank {one} \u2192 rank {other}"
                          for one, other in ((0, 2), (1, 0), (2, 1), (3, 0))])
        place = self.page.each(".node .name").index("rank 1")
        self.page.tab_to(f".node[href='#place-{place}']")
        self.page.press("Enter")
        self.assertRegex(self.page.text(":target"), "rank 1waiting for rank 0.*MPI_Wait.*tag 1.*"
                         "MPI_Irecv.*READER, MESH")
        self.assert_fits()

    def test_a_traced_job_shows_its_slow_rank(self):
        source = TESTS / "cases/slow_one_rank.c"
        self.execute(self.tracked(self.compile(source), options=["--trace"]))
        self.open()
        self.assertIn("is caused by rank 1", self.page.each(".answer")[0])
        self.assertRegex(self.page.each("#causes .card")[0],
                         r"^rank 1caused .* of waiting.*after MPI_Allreduce.*before MPI_Allreduce")
        self.assertRegex(self.rows("#waits")[0][0], "^MPI_Allreduce.*waiting at a collective$")
        self.assertRegex(self.rows("#stretches")[0][3], r"^1 \(")
        self.page.point_at("#waits tr.row:first-child", click=True)
        self.assertRegex(self.page.text("#waits .opened"), "in MPI_Allreduce.*rank 1caused")
        self.assert_fits()


if __name__ == "__main__":
    main()
