"""A program built with AddressSanitizer is tracked, and the sanitizer still does its work."""

from pathlib import Path

from support.job import main
from support.preloaded import PreloadedTest, places

SOURCE = Path(__file__).parent / "sanitized.c"


class SanitizedProgram(PreloadedTest):
    def run_tracked(self, *arguments, options=(), status=0):
        program = self.built(SOURCE, "-fsanitize=address")
        return self.execute(self.tracked(program, *arguments, ranks=1, options=options),
                            status=status, env={"ASAN_OPTIONS": "detect_leaks=0"})  # MPI leaks

    def test_correct_program(self):
        for options in ([], ["--check"]):
            self.run_tracked(options=options)
            view = self.assert_clean({"irecv": 1, "isend": 1}, ranks=1)
            self.assert_created_at(view, places(SOURCE, "SITE"))

    def test_overflow_is_still_caught(self):
        done = self.run_tracked("overflow", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("heap-buffer-overflow", done.stderr)


if __name__ == "__main__":
    main()
