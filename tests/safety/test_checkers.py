"""valgrind and ThreadSanitizer say no more of a program under mpireq than without it."""

import re
import unittest
from pathlib import Path

from support import job
from support.preloaded import PreloadedTest

SOURCE = Path(__file__).with_name("threaded.c")


@unittest.skipIf(job.SANITIZER_OPTIONS, "this build loads other sanitizers")
@job.once
class Checkers(PreloadedTest):
    def assert_no_more(self, command, pattern, **variables):
        def complaints(done):
            return set(re.findall(pattern, done.stderr))

        bare = self.execute(command, status=None, env=variables)
        if "unexpected memory mapping" in bare.stderr:
            self.missing("a ThreadSanitizer that starts on this kernel")
        for check in 0, 1:
            self.output = self.folder / f"out{check}"
            done = self.execute([*self.inside(MPIREQ_CHECK=check), *command], status=None,
                                env=variables)
            self.assertLessEqual(complaints(done), complaints(bare), done.stderr)
            self.assertEqual(done.returncode, bare.returncode)
            self.assert_clean({"irecv": 280, "isend": 280}, ranks=1)

    @unittest.skipUnless(job.SYSTEM, "elsewhere dlopen() has more to load, and glibc leaks that")
    def test_valgrind(self):
        self.assert_no_more([self.on_path("valgrind"), "-q", "--leak-check=full",
                             self.built(SOURCE)],
                            r"(?m)^==\d+== ((?:Invalid|Conditional|Use of|Syscall) .*|.* lost)")

    def test_thread_sanitizer(self):
        self.assert_no_more([self.built(SOURCE, "-fsanitize=thread", name="sanitized")],
                            "SUMMARY: .*", UCX_MEM_EVENTS="no")


job.main()
