"""What the C++ headers refuse to compile, and the examples of their documentation."""

import re
import shutil
from pathlib import Path

from flags import STRICT
from support import job

MISUSE = Path(__file__).with_name("misuse.cpp")
DOCS = job.TESTS.parent / "docs"


class Compile(job.JobTest):
    def diagnose(self, status, *flags):
        command = [job.CC, "-std=c++20", "-fsyntax-only", "-DMPICH_SKIP_MPICXX",
                   "-DOMPI_SKIP_MPICXX", f"-I{job.BUILD}/include", *flags, MISUSE]
        env = {"MPICH_CC": "g++", "OMPI_CC": "g++", "LC_ALL": "C"}
        return self.execute(command, status, env).stderr

    def test_the_control_compiles(self):
        self.assertNotIn("error", self.diagnose(0))

    def test_each_misuse_is_refused_with_its_message(self):
        # g++ names the user's line before an error in a template, and on any other error.
        errors, line = {}, 0
        for text in self.diagnose(1, "-DWRONG").splitlines():
            named = re.search(r"misuse\.cpp:(\d+):\d+:( error|   required from here)", text)
            line = int(named[1]) if named else line
            if " error: " in text:
                errors.setdefault(line, []).append(text)
        wanted = {number + 1: text[5:] for number, text
                  in enumerate(MISUSE.read_text().splitlines(), 1) if text.startswith("  // ")}
        self.assertEqual(sorted(errors), sorted(wanted))
        for line, words in wanted.items():
            self.assertIn(words, errors[line][0])

    def test_the_examples_of_the_docs_run_clean(self):
        """A page's examples make one program. Optimised, as some warnings need that."""
        other = "clang++" if shutil.which("clang++") else "g++"
        for page, compiler in (("cpp-requests", "g++"), ("cpp-datatypes", other)):
            with self.subTest(page):
                text = (DOCS / f"{page}.md").read_text()
                source = self.folder / f"{page}.cpp"
                source.write_text("\n".join(re.findall(r"```cpp\n(.*?)```", text, re.DOTALL)))
                self.output = self.folder / f"{page}-out"
                program = self.compile(source, *STRICT, compiler=compiler)
                result = self.execute(self.tracked(program, options=["--check"]))
                self.assertIn(re.search(r"prints `(.*?)`", text)[1], result.stdout)
                self.assertEqual(self.view()["findings"], [])


if __name__ == "__main__":
    job.main()
