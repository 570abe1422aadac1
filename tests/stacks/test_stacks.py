"""Call sites are whole stacks, and right however the code was built and loaded."""

import re
from collections import Counter
from pathlib import Path

from support.job import JobTest, main, marked_lines

CALLERS = Path(__file__).parent / "callers.c"
HELPER = Path(__file__).parent / "helper.c"
SHARED = ["-shared", "-fPIC"]
EXPECTED = {number: int(match[1]) for number, line in enumerate(CALLERS.read_text().splitlines(), 1)
            if (match := re.search(r"/\* CALLS (\d+)", line))}


class Stacks(JobTest):
    def receives(self, program, *arguments, options=()):
        self.output = self.folder / f"{program.name}.out"
        self.execute(self.tracked(program, *arguments, ranks=1, options=options))
        return [site for site in self.view()["sites"] if site["routine"] == "MPI_Irecv"]

    def calls_through(self, sites, source):
        counts = Counter()
        for site in sites:
            for line in {frame["line"] for frame in site["stack"]
                         if frame.get("file", "").endswith(source.name)}:
                counts[line] += site["calls"]
        return counts

    def test_each_caller_of_a_helper_has_its_own_site(self):
        library = self.compile(HELPER, *SHARED, name="libhelper.so")
        for name, flags in (("pie", [library, "-fPIE", "-pie"]),
                            ("fixed", [HELPER, "-O3", "-fno-pie", "-no-pie"]),
                            ("unoptimised", [HELPER, "-O0"])):
            with self.subTest(name):
                sites = self.receives(self.compile(CALLERS, *flags, name=name))
                counts = self.calls_through(sites, CALLERS)
                self.assertEqual({line: counts[line] for line in EXPECTED}, EXPECTED)
                self.assertEqual({site["stack"][0]["line"] for site in sites},
                                 set(marked_lines(HELPER, "HELPER")))
                self.assertEqual(max(len(site["stack"]) for site in sites), 16)

    def test_routines_behind_one_pointer_are_told_apart(self):
        self.receives(self.compile(CALLERS, HELPER))
        self.assertEqual({site["routine"]: site["calls"] for site in self.view()["sites"]
                          if site["stack"][0]["function"].startswith("call_through_pointer")},
                         {"MPI_Isend": 20, "MPI_Issend": 10, "MPI_Wait": 30})

    def test_library_opened_where_another_was(self):
        first = self.compile(HELPER, *SHARED, name="first.so")
        second = self.compile(HELPER, *SHARED, "-DOTHER_BUILD", name="other.so")
        program = self.compile(CALLERS, HELPER)
        sites = self.receives(program, f"./{first.name}", second, second, first, second)
        self.assertEqual(
            {(site["stack"][0]["module"], site["stack"][0]["line"], site["calls"])
             for site in sites if site["stack"][0]["module"].endswith(".so")},
            {(first.name, marked_lines(HELPER, "HELPER")[0], 2),
             (second.name, marked_lines(HELPER, "/* OTHER")[0], 3)})

    def test_code_without_unwind_tables_costs_only_detail(self):
        library = self.compile(HELPER, *SHARED, "-g0", "-s", "-fno-asynchronous-unwind-tables",
                               "-fno-unwind-tables", name="libhelper.so")
        sites = self.receives(self.compile(CALLERS, library))
        self.assertEqual([(len(site["stack"]), site["calls"]) for site in sites],
                         [(1, sum(EXPECTED.values()))])

    def test_depth_is_an_option(self):
        sites = self.receives(self.compile(CALLERS, HELPER), options=["--stack-depth", "2"])
        self.assertEqual({len(site["stack"]) for site in sites}, {2})


if __name__ == "__main__":
    main()
