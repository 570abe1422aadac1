"""A program built with AddressSanitizer is tracked, and the sanitizer still does its work."""

import re
from pathlib import Path

from support.job import SANITIZER_OPTIONS, launcher, main
from support.preloaded import PreloadedTest, places

SOURCE = Path(__file__).parent / "sanitized.c"


class SanitizedProgram(PreloadedTest):
    def run_tracked(self, *arguments, options=(), status=0, leaks=0):
        program = self.built(SOURCE, "-fsanitize=address")
        return self.execute(self.tracked(program, *arguments, ranks=1, options=options),
                            status=status, env={"ASAN_OPTIONS": f"detect_leaks={leaks}"})

    def test_correct_program(self):
        for options in ([], ["--check"]):
            self.run_tracked(options=options)
            view = self.assert_clean({"irecv": 1, "isend": 1}, ranks=1)
            self.assert_created_at(view, places(SOURCE, "SITE"))

    def test_overflow_is_still_caught(self):
        done = self.run_tracked("overflow", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("heap-buffer-overflow", done.stderr)

    def test_the_leaks_are_the_programs_own(self):
        if SANITIZER_OPTIONS:
            self.skipTest("this build has the sanitizer's operator new")
        bare = self.execute([*launcher(1), self.built(SOURCE, "-fsanitize=address"), "leak"],
                            status=None, env={"ASAN_OPTIONS": "detect_leaks=1"})
        if "detected memory leaks" not in bare.stderr:
            self.missing(f"a LeakSanitizer that works: {bare.stderr[:200]!r}")
        for options in ([], ["--check"]):
            report = self.run_tracked("leak", options=options, status=None, leaks=1).stderr
            allocators = re.findall(r"^ +#1 .*", report, re.MULTILINE)  # MPI leaks too
            self.assertNotRegex("\n".join(allocators), r"/lib/mpireq/|/interpose/")
            self.assertEqual(len([each for each in allocators if "sanitized.c" in each]), 1)


if __name__ == "__main__":
    main()
