"""Real jobs: the right lines whenever they can be had, and never a wrong one."""

import os
import shutil
import socket

from support.job import FC, LIBRARY, TESTS, VIEW, JobTest, launcher, main, marked_lines

PROGRAMS = TESTS / "viewer/programs"


class Symbols(JobTest):
    def build(self, *flags, source="leak.c", **options):
        self.source = self.folder / source
        shutil.copy(PROGRAMS / source, self.source)
        self.program = self.compile(self.source, *flags, **options)

    def launch(self, *arguments, ranks=1, status=0, **variables):
        """A bare preload, so that nothing is collected."""
        shutil.rmtree(self.output, ignore_errors=True)
        self.execute([*launcher(ranks), "env", f"LD_PRELOAD={LIBRARY}", self.program, *arguments],
                     env={"MPIREQ_OUTPUT": self.output, **variables}, status=status)

    def stack(self):
        (finding,) = self.view()["findings"]
        return finding["stack"]

    def text(self, *options):
        return self.execute([VIEW, *options, self.output]).stdout

    def assert_lines(self, functions=("post", "exchange", "main")):
        self.assertEqual([(frame["function"], frame["file"], frame["line"])
                          for frame in self.stack()[:3]],
                         [(function, self.source.name, line)
                          for function, line in zip(functions, marked_lines(self.source))])

    def assert_offsets(self, gap, function, words):
        frame = self.stack()[0]
        self.assertEqual((frame["gap"], frame["function"], frame["line"]), (gap, function, 0))
        self.assertIn(f"leak+{frame['offset']:#x}", self.text())
        self.assertIn(words, " ".join(self.text().split()))

    def test_a_finding_reads_well(self):
        self.build()
        self.launch(ranks=2)
        post, exchange, caller = marked_lines(self.source)
        self.assertIn(
            "error: 6 send requests were never completed [leak]\n"
            "  on ranks 0-1, to rank+1, tag 7, 4 B each, MPI_COMM_WORLD\n"
            f"  created by MPI_Isend in post at leak.c:{post}\n"
            f"     {post} | {self.source.read_text().splitlines()[post - 1]}\n"
            f"    called from exchange at leak.c:{exchange}\n"
            f"    called from main at leak.c:{caller}\n"
            "  hint: ", self.text())

    def test_kinds_of_build(self):
        for flags in (["-O0", "-no-pie", "-gdwarf-4"], ["-flto", "-gz"], ["-gsplit-dwarf"]):
            with self.subTest(flags):
                self.build(*flags)
                self.launch()
                self.assert_lines()

    def test_any_bytes_in_the_path_of_the_program(self):
        self.build()
        for name in b"two\nlines", b"caf\xe9", b"back\\012slash", "caf\u00e9".encode():
            with self.subTest(name):
                self.program = self.program.rename(self.folder / os.fsdecode(name))
                self.launch()
                self.assert_lines()

    def test_cxx(self):
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                self.on_path(compiler)
                self.build(source="leak.cpp", compiler=compiler)
                self.launch()
                self.assertEqual([frame["line"] for frame in self.stack()[:3]],
                                 marked_lines(self.source))
                self.assertRegex(self.text(), r"in app::Halo<>::swap::.*operator\(\) at leak.cpp")
                self.assertIn("called from app::Halo<>::swap at", self.text())

    def test_fortran(self):
        if not FC:
            self.skipTest("this MPI has no Fortran")
        self.build("-O0", source="leak.f90")
        self.launch()
        self.assert_lines(["post", "exchange", "solver"])
        self.assertNotIn("called from main", self.text())
        self.execute(["strip", "--strip-debug", self.program])
        self.assertEqual([frame["function"] for frame in self.stack()[:3]],
                         ["halo::post", "exchange", "main program"])

    def test_less_and_less_debug_information(self):
        self.build()
        self.launch()
        debug = self.folder / "leak.debug"
        self.execute(["objcopy", "--only-keep-debug", self.program, debug])
        self.execute(["objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", self.program])
        self.assert_lines()
        debug.unlink()
        self.assert_offsets("no_debug_info", "exchange", "add -g")
        self.execute(["strip", self.program])
        self.assert_offsets("no_debug_info", "", "add -g")
        self.program.unlink()
        self.assert_offsets("not_found", "", "not found")

    def test_it_asks_no_server(self):
        self.build("-g0")
        self.launch()
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.execute([VIEW, self.output], env={
                "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
                "DEBUGINFOD_CACHE_PATH": self.folder / "cache", "DEBUGINFOD_TIMEOUT": 1})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_a_rebuilt_binary_gives_no_line(self):
        for build_id in ("-Wl,--build-id", "-Wl,--build-id=none"):
            with self.subTest(build_id):
                self.build(build_id)
                self.launch()
                self.assert_lines()
                self.build(build_id, "-DTAG=8")
                self.assert_offsets("rebuilt", "", "rebuilt since the run")

    def test_an_edited_source_is_not_quoted(self):
        self.build()
        self.launch()
        self.source.write_text("/* one more line */\n" + self.source.read_text())
        self.assertEqual([self.stack()[0][key] for key in ("source", "gap")],
                         ["", "source_changed"])

    def test_a_collected_folder_stands_alone(self):
        self.build()
        self.launch()
        before = self.text("--collect")
        self.build("-DTAG=8")
        self.assertEqual(self.text(), before)
        self.program.unlink()
        self.source.unlink()
        self.output = self.output.rename(self.folder / "elsewhere")
        self.assertEqual(self.text("--collect"), before)
        self.assertEqual(self.text(), before)

    def test_a_dead_rank_is_read_as_it_lies_and_collected(self):
        states = self.folder / "states"
        self.build()
        self.launch("die", status=None, MPIREQ_STATE_DIR=states)
        self.output.mkdir(exist_ok=True)
        view = self.view("--state-dir", states)
        self.assertEqual((view["ranks"][0]["end"], view["findings"]), ("died", []))
        self.assertEqual([(one["count"], one["stack"][0]["function"]) for one in view["pending"]],
                         [(3, "post")])
        self.text("--state-dir", states, "--collect")
        self.assertEqual(os.listdir(states), [])
        self.assertEqual(self.view(), view)


if __name__ == "__main__":
    main()
