"""The page, in a browser, on reports whose figures are known."""

import shutil

from pages import PageTest
from support.job import main
from viewer.reports import SECOND, Report

MAIN = ("main", "main.c", 9)
STEP = ("step", "solver.c", 20)
HOSTILE = ('=1+1</script><script>alert(1)</script><img src=x onerror=alert(2)><!--<script>&amp;'
           '"\'{{data}}\x1b[2J\u202e')
HOSTILE_SHOWN = HOSTILE.replace("\x1b", r"\x1b").replace("\u202e", r"\xe2\x80\xae")


def solver(rank, size=4, late=2):
    """The others wait 4 s in MPI_Allreduce for the late rank."""
    report = Report(rank, size, host="node", wait_ns=SECOND,
                    peers=[dict(rank=(rank + 1) % size, messages=10, bytes=1024 * (rank + 1))],
                    timeline=dict(interval_ns=SECOND, live=[1, 2, 3, 4 + rank % 4]))
    report["requests"].update(created=10, completed=10, peak_live=7)
    report["communicators"][0]["name"] = "ring"
    report.site("MPI_Allreduce", [("norm", "norm.c", 5), STEP, MAIN], calls=9,
                time_ns=SECOND * (1 if rank == late else 5))
    report.site("MPI_Waitall", [("exchange", "halo.c", 44), STEP, MAIN], calls=200, time_ns=SECOND)
    report.site("MPI_Isend", [("exchange", "halo.c", 42), STEP, MAIN], calls=10, kind="isend",
                time_ns=SECOND // 10, bytes=2048, sizes={"64": 7, "256": 3},
                last=dict(communicator=0),
                requests=dict(created=10, completed=10, live=0, wait_ns=SECOND, samples=10,
                              lifetime_ns=4 * SECOND, overlap_ns=SECOND))
    report.site("MPI_Bcast", [("read_input", "input.c", 7), MAIN], time_ns=SECOND // 2)
    return report


class Solver(PageTest):
    def setUp(self):
        super().setUp()
        self.write(*map(solver, range(4)))

    def test_the_first_screen_answers_in_order(self):
        self.write(solver(1).finding(site=2))
        self.open()
        self.assertEqual(self.page.each(".answer .headline"),
                         ["1 error", "56% of the run", "rank 2", "44%"])
        self.assertLess(max(self.page.each(".answer", "it.getBoundingClientRect().bottom")), 400)
        self.assertIn("71% of it is MPI_Allreduce in norm at norm.c:5", self.page.text(".answers"))
        self.assertRegex(self.page.text("#findings"), "created by MPI_Isend in exchange at "
                         "halo.c:42called from step at solver.c:20.*hintkeep one handle")
        self.assertIn("the others wait for rank 2", self.page.text("#advice"))

    def test_figures_read_as_in_the_text(self):
        self.open()
        self.assertEqual(self.rows("#sites")[3][1:],
                         ["400 ms", "1.8%", "40", "10.0 ms", "-", "8.00 KiB", "0 (1.0x)"])
        self.assertRegex(self.text(), r"400 ms +1.8% +40 +- +10.0 ms +- +8.00 KiB +MPI_Isend")

    def test_sorting_by_keyboard(self):
        self.open()
        self.assertEqual(self.column(2), ["16.0 s", "4.00 s", "2.00 s", "400 ms"])
        self.page.tab_to("th:first-child button")
        self.page.press("Enter")
        self.assertEqual(self.routines(),
                         ["MPI_Allreduce", "MPI_Bcast", "MPI_Isend", "MPI_Waitall"])
        self.page.press("Tab", "Tab", "Tab", " ")
        self.assertEqual(self.column(4), ["800", "40", "36", "4"])
        self.page.press("Enter")
        self.assertEqual(self.column(4), ["4", "36", "40", "800"])
        self.assertEqual(self.page.each("th[aria-sort]", "[it.textContent, it.ariaSort]"),
                         [["Calls", "ascending"]])

    def test_searching(self):
        for words, routines in (("HALO.c", ["MPI_Waitall", "MPI_Isend"]), ("ring", ["MPI_Isend"]),
                                ("solver.c reduce", ["MPI_Allreduce"]), ("a/(", [])):
            self.open()
            self.page.press("/", *words)
            self.assertEqual(self.routines(), routines)
            self.assertEqual(self.page.text("[role=status]"), f"{len(routines)} of 4 lines match")

    def test_a_row_opens(self):
        self.open()
        self.page.tab_to("tr.row:last-child button")
        self.page.press("Enter")
        self.assertIn("lifetime400 ms each (40 samples)", self.page.text(".opened"))
        self.page.press("Tab", "Tab", "End")
        self.assertIn("12 of 256 B to under 512 B", self.page.each(".opened .readout"))
        self.page.point_at("[aria-expanded=true]", click=True)
        self.assertEqual(self.page.each(".opened"), [])

    def test_any_part_of_a_row_opens_it(self):
        self.open()
        self.page.point_at("tr.row:first-child td:last-child", click=True)
        self.page.tap("tr.row:last-child td:nth-child(3)")
        self.assertEqual(self.page.each(".opened .call b"), ["MPI_Allreduce", "MPI_Isend"])

    def test_only_links_are_blue(self):
        self.write(solver(1).finding(site=2))
        self.open()
        blue = """(([red, , blue]) => blue - red > 60)(getComputedStyle(it).color.match(/\\d+/g))"""
        self.assertEqual(set(self.page.each("main :not(a)", blue)), {False})

    def test_routines_sum_their_sites(self):
        report = solver(0)
        report.site("MPI_Bcast", [MAIN], time_ns=30 * SECOND)
        self.write(report)
        self.open()
        self.page.point_at("#sites .choice :last-child", click=True)
        self.assertEqual((self.column(1)[0], self.column(2)[0]), ("MPI_Bcast", "32.0 s"))

    def flame(self):
        return dict(self.page.each(".flame button", """[it.ariaLabel.split(": ")[0],
            Math.round(100 * it.offsetWidth / it.parentNode.offsetWidth)]"""))

    def test_the_flame_graph_by_keyboard(self):
        self.open()
        whole = self.flame()
        self.assertEqual([whole[name] for name in ("main", "step", "read_input", "exchange")],
                         [100, 91, 9, 20])
        self.page.tab_to(".flame button")
        self.page.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight")
        self.assertEqual(self.page.text("#flame .readout"), "exchange: 4.40 s, 20% of MPI time")
        self.page.press("Enter")
        self.assertEqual((self.flame()["MPI_Isend at halo.c:42"], "norm" in self.flame()),
                         (9, False))
        self.page.press("Escape")
        self.assertEqual(self.flame(), whole)
        self.page.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "Enter")
        self.assertEqual(self.focused(), "MPI_Bcast in read_input at input.c:7")
        self.assertIn("called from main at main.c:9", self.page.text(".opened"))

    def test_a_zoomed_flame_graph_says_so_and_leads_back(self):
        self.open(width=320)
        whole = self.flame()
        self.page.tap(".flame [aria-label^=exchange]")
        self.assertEqual(self.page.text("#flame .heading p"),
                         "zoomed in on exchange: 4.40 s, 20% of MPI time")
        self.page.tap("#flame .heading button")
        self.assertEqual(self.flame(), whole)
        self.assertEqual(self.page.each("#flame .heading button", "it.offsetWidth"), [0])

    def test_a_tap_reads_the_place_that_it_lands_on(self):
        self.open(width=320)
        self.page.tap("#ranks .column:last-child")
        self.assertRegex(self.page.text("#ranks .readout"), "^rank 3 ")
        self.page.tap("#matrix svg", across=0.9, down=0.6)
        self.assertRegex(self.page.text("#matrix .readout"), "^rank 2 to rank 3: 3.00 KiB")

    def test_live_requests_end_with_the_run(self):
        self.write(*({**solver(rank), "elapsed_ns": 2_500_000_000} for rank in range(4)))
        self.open()
        self.assertEqual(self.page.each("#live .x-axis span"), ["0", "1.25 s", "2.50 s"])
        self.page.point_at("#live .columns", across=0.81)
        self.assertRegex(self.page.text("#live .readout"), "^2.00 s to 2.50 s: samples show 3 ")
        self.page.point_at("#live .columns", across=0.79)
        self.assertRegex(self.page.text("#live .readout"), "^1.00 s to 2.00 s")
        self.assertIn("the counted peak on a rank is 7", self.page.text("#live .heading"))

    def test_charts_by_keyboard_and_mouse(self):
        self.open()
        self.page.tab_to("#ranks .columns")
        self.page.press("End", "ArrowLeft")
        self.assertEqual(self.page.text("#ranks .readout"),
                         "rank 2 on node: 2.60 s in MPI (26%), 1.00 s of it in Wait and Test calls")
        self.page.tab_to("#matrix svg")
        self.page.press("ArrowDown", "ArrowRight", "ArrowRight")
        self.assertEqual(self.page.text("#matrix .readout"),
                         "rank 1 to rank 2: 2.00 KiB in 10 messages")
        self.page.point_at("#live .column:last-child")
        self.assertEqual(self.page.text("#live .readout"),
                         "3.00 s to 4.00 s: samples show 7 on one rank, 5.5 on the average rank")

    def test_ranks_with_unlike_intervals_share_a_time_axis(self):
        first, second = Report(0, 4), Report(1, 4)
        first["timeline"] = dict(interval_ns=SECOND, live=[0, 0, 8, 0, 0, 0])
        second["timeline"] = dict(interval_ns=2 * SECOND, live=[2, 2])
        self.write(first, second)
        self.open("--rank", "0-1")
        self.page.point_at("#live .column:nth-child(2)")
        self.assertEqual(self.page.text("#live .readout"),
                         "2.00 s to 4.00 s: samples show 8 on one rank, 5 on the average rank")

    def lightness(self):
        return self.page.each("body", "+getComputedStyle(it).backgroundColor.match(/\\d+/)[0]")[0]

    def test_light_and_dark(self):
        self.open(scheme="light")
        self.assertGreater(self.lightness(), 200)
        self.open(scheme="dark")
        self.assertLess(self.lightness(), 50)
        self.page.tab_to("#theme")
        self.addCleanup(self.page.evaluate, "localStorage.clear()")
        self.page.press("Enter")
        self.assertGreater(self.lightness(), 200)
        self.open(scheme="dark")
        self.assertGreater(self.lightness(), 200)

    def test_long_names_fit_every_width(self):
        report = solver(0)
        self.write(report.finding(site=report.site(stack=[("f" * 200, "p" * 200, 1)], time_ns=9)))
        self.open()
        self.assert_fits()

    def test_unreadable_files_and_unselected_ranks_are_named(self):
        (self.output / "rank-3.j1.json").write_text("")
        self.open("--rank", "0,1,3")
        self.assertIn("rank 3 missing", self.page.each(".answer")[0])
        self.assertRegex(self.page.text("#notes"),
                         "rank-3.j1.json: .*empty.*left out: 10 messages to ranks outside --rank")
        self.page.point_at("#ranks .column:last-child")
        self.assertEqual(self.page.text("#ranks .readout"), "rank 3: no readable file")

    def test_the_job_with_an_error_shows_first(self):
        self.write(Report(job="j2", program="second", start_unix_ns=2 * SECOND).finding())
        self.open()
        self.assertIn("second on 1 rank", self.page.text("h1"))
        self.page.tab_to("#job")
        self.page.press("ArrowUp")
        self.assertIn("app on 4 ranks", self.page.text("h1"))
        self.open("--rank", "3")  # which the second job lacks
        self.page.tab_to("#job")
        self.page.press("ArrowDown")
        self.assertIn("showing none of them", self.page.text("h1"))


class Rows(PageTest):
    def setUp(self):
        super().setUp()
        report = Report()
        for seconds, outer, inner in ((3, 1, 1), (2, 1, 2), (1.5, 2, 1), (0.5, 2, 2)):
            report.site("MPI_Wait", [("swap", "halo.c", 7), ("step", "s.c", inner),
                                     ("main", "m.c", outer)], time_ns=int(seconds * SECOND))
        for folder in ("old", "new"):
            report.site("MPI_Send", [("put", f"{folder}/io.c", 3)], time_ns=SECOND // 2)
        self.write(report)

    def test_a_line_has_its_stacks_beneath(self):
        self.open()
        self.assertEqual([row[:2] for row in self.rows("#sites")],
                         [["MPI_Wait in swap at halo.c:74 stacks", "7.00 s"],
                          ["MPI_Send in put at old/io.c:3", "500 ms"],
                          ["MPI_Send in put at new/io.c:3", "500 ms"]])
        self.page.point_at("tr.row:first-child", click=True)
        self.assertEqual(self.page.each(".stack > summary")[1],
                         "2.00 s in 1 call from step at s.c:2, from main at m.c:1")
        self.assert_fits()

    def test_no_two_stacks_have_one_name(self):
        self.open("--group-by", "stack")
        self.assertEqual(len(set(self.column(1))), 6)
        self.assertEqual(len(set(self.page.each(".flame [aria-label^=MPI_]"))), 6)

    def test_a_tie_is_rounded_as_in_the_text(self):
        self.open("--group-by", "stack")
        self.assertEqual(self.column(3), ["38%", "25%", "19%", "6.2%", "6.2%", "6.2%"])
        self.assertRegex(self.text(), "500 ms +6.2%")


class Unusual(PageTest):
    def test_the_wait_for_graph_has_whole_file_names(self):
        name = "boundary_conditions_of_the_ocean.f90"
        report = Report(0, 2, end="died")
        site = report.site("MPI_Recv", [("f", name, 1234)])
        report["threads"] = [dict(id=1, state="in_call", site=site)]
        self.write(report)
        self.open()
        self.assertIn(f"{name}:1234", self.page.each(".node text"))
        margin = "it.getBBox().x - it.parentNode.querySelector('rect').getBBox().x"
        self.assertGreater(min(self.page.each(".node text", margin)), 0)
        self.assert_fits()

    def test_an_empty_profile(self):
        self.write(Report())
        self.open()
        self.assertNotRegex(self.page.text("main"), "NaN|undefined|null|false")

    def test_the_users_text_stays_text(self):
        elements = []
        for text in ("plain", HOSTILE):
            shutil.rmtree(self.output, ignore_errors=True)
            report = Report(0, 2, program=text + "/x", mpi=text, host=text, notes=[text],
                            end="died")
            report["communicators"][0]["name"] = text
            site = report.site(text, [(text, text, 1)] * 2, time_ns=5, kind=text, sizes={text: 1},
                               last=dict(communicator=0, datatype=text))
            report["live"] = [dict(site=site, count=1, active=True)]
            report["threads"] = [dict(id=1, state="in_call", site=site, awaited=[0])]
            self.write(report.finding(text, site, message=text, hint=text,
                                      envelope=dict(communicator=0),
                                      related=[dict(role=text, site=site)]))
            self.open()
            self.page.point_at("tr.row button", click=True)
            elements.append(self.page.each(":not(svg text)", "it.tagName"))
        self.assertEqual(*elements)
        self.assertEqual(self.page.each("#findings .card > p")[0], f"on rank 0, {HOSTILE_SHOWN}")
        self.assertEqual(self.page.each("#findings .place")[0], f"{HOSTILE_SHOWN}:1")
        self.assertEqual(self.page.each("#notes li")[0], f"{HOSTILE_SHOWN} (rank 0)")

    def test_one_late_rank_shows_among_many(self):
        self.write(*(solver(rank, 300, late=200) for rank in range(300)))
        self.open()
        self.assertEqual(len(self.page.each("#ranks .column")), 100)
        self.page.point_at("#ranks .column.late")
        self.assertRegex(self.page.text("#ranks .readout"),
                         "^ranks 198-200, each: 5.27 s in MPI .*the least is 2.60 s, on rank 200")
        self.page.tab_to("#matrix svg")
        self.assertEqual(self.page.text("#matrix .readout"),
                         "ranks 0-2 to ranks 0-2: 3.00 KiB in 20 messages")
        self.assertIn("one bar or cell to 3 ranks", self.page.text("#notes"))

    def test_it_says_what_it_left_out(self):
        report = Report()
        for line in range(1, 1201):
            report.finding(site=report.site(stack=[("f", "a.c", line)], time_ns=line))
        self.write(report)
        self.open()
        self.assertRegex(self.page.text("#notes"),
                         "left out: 700 of 1,200 findings.*left out: 200 of 1,200 call sites")
        self.assertEqual(self.page.each(".answer .headline")[0], "1,200 errors")
        self.assertEqual(self.page.each(".flame [aria-label^=sites]", "it.ariaLabel"),
                         ["sites left out: 20.1 us, 2.8% of MPI time"])
        self.page.tab_to("#findings .more")
        self.page.press("Enter")
        self.assertEqual(len(self.page.each("#findings .card")), 500)
        self.page.point_at("#sites .more", click=True)
        self.assertEqual((len(self.routines()), self.column(2)[-1]), (1000, "201 ns"))


if __name__ == "__main__":
    main()
