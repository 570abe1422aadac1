"""The installed tree works wherever it is put, and its man pages are current."""

import re

from installed import CMAKE, InstallTest
from support.job import BUILD, TESTS, main


def long_options(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


class Tree(InstallTest):
    def test_moved_to_a_path_with_a_space_and_reached_through_a_link(self):
        prefix = self.install("my tools")
        (self.folder / "run").symlink_to(prefix / "bin/mpireq-run")
        self.assert_tracks(self.folder / "run")
        maps = self.execute([self.folder / "run", "cat", "/proc/self/maps"]).stdout
        self.assertIn("my tools/lib/libmpireq.so", maps)

    def test_a_path_with_a_colon_is_refused(self):
        result = self.execute([self.install("a:b") / "bin/mpireq-run", "true"], 2)
        self.assertIn("no ':'", result.stderr)

    def test_it_mirrors_the_build_tree(self):
        def files(root, pattern):
            return {path.relative_to(root) for path in root.glob(pattern)
                    if path.is_file() and path.suffix != ".pyc"}
        prefix = self.install("prefix")
        for pattern in ("bin/mpireq-*", "include/mpireq/**/*", "lib/libmpireq.so*",
                        "lib/mpireq/**/*"):
            self.assertEqual(files(prefix, pattern), files(BUILD, pattern))

    def test_the_viewer_is_installed_once(self):
        log = self.execute([CMAKE, "--install", BUILD, "--prefix", self.folder / "prefix"]).stdout
        self.assertEqual(len(re.findall(r"(?m)(?:Installing|Up-to-date).*/mpireq-view$", log)), 1)

    def test_man_pages_name_the_options_of_help(self):
        prefix = self.install("my tools")
        for command in "mpireq-run", "mpireq-view":
            page = self.execute(["man", "--warnings", "-M", prefix / "share/man", command],
                                env={"MANWIDTH": "1000", "LC_ALL": "C"})
            self.assertEqual(page.stderr, "")
            usage = self.execute([prefix / "bin" / command, "--help"]).stdout
            options = long_options(usage.split("\nChecks")[0])
            self.assertIn("--output", options)
            self.assertLessEqual(options, long_options(page.stdout))
            if command == "mpireq-run":
                manual = (TESTS.parent / "docs/running.md").read_text()
                self.assertLessEqual(options, long_options(manual))


if __name__ == "__main__":
    main()
