"""Each check has a section in docs/checks.md, whose example gives the output that it shows."""

import re
import shlex
import shutil
import signal

from support.job import LAUNCHER, LIMIT, RUN, TESTS, VIEW, JobTest, main

PAGE = (TESTS.parent / "docs/checks.md").read_text()
SECTIONS = dict(re.findall(r"(?ms)^## ([\w-]+)$(.*?)(?=^## |\Z)", PAGE))


def block(text, language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```$", text)[1]


def steady(text):
    """Less what differs between runs: times, offsets, ranks, line breaks, and null-spin's level."""
    return re.sub(r"0x\w+|\b[\d.]+ m?s\b|\branks? [\d,-]+|(error|warning)(?=: MPI_Waitany)", "#",
                  " ".join(text.split()))


class Examples(JobTest):
    def output_of(self, check):
        (self.folder / "example.c").write_text(block(PAGE, "c"))
        (self.folder / f"{check}.c").write_text(block(SECTIONS[check], "c"))
        self.compile("example.c", "-O0", f'-DEXAMPLE="{check}.c"')
        command = block(SECTIONS[check], "console").splitlines()[0]
        words = [LAUNCHER if word == "mpirun" else word
                 for word in shlex.split(command, comments=True)[2:]]
        shutil.rmtree(self.output, ignore_errors=True)
        job = self.start([RUN, "-o", self.output, *words])
        if "Ctrl-C" in command:
            self.wait_until(lambda: f"[{check}]" in self.text(), check)
            job.send_signal(signal.SIGINT)
        return job.communicate(timeout=LIMIT)[1] + "\n" + self.text()

    def text(self):
        return self.execute([VIEW, self.output], status=None).stdout

    def test_each_check_has_a_whole_section(self):
        table = (TESTS.parent / "report/format/checks.hpp").read_text()
        self.assertEqual(list(SECTIONS), re.findall(r'\{"([\w-]+)", Severity::', table))
        for check, text in SECTIONS.items():
            for part in ("**Fix:**", "**Cannot see:**", f"[{check}]\n"):
                self.assertIn(part, text)

    def test_each_example_gives_its_output(self):
        for check, text in SECTIONS.items():
            with self.subTest(check):
                _, *shown = block(text, "console").splitlines()
                output = steady(self.output_of(check))
                self.assertIn(f"[{check}]", output)
                for line in shown:
                    self.assertIn(steady(line), output)


if __name__ == "__main__":
    main()
