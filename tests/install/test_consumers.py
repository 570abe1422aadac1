"""Other projects use mpireq through find_package, FetchContent and pkg-config."""

import shlex

from installed import CMAKE, CONSUMER, InstallTest
from support.job import BUILD, CC, LAUNCHER, RUN, TESTS, main


class Consumers(InstallTest):
    def configure(self, *options):
        build = self.folder / "my build"
        self.execute([CMAKE, "-S", CONSUMER, "-B", build, "-G", "Ninja",
                      f"-DMPI_C_COMPILER={CC}", f"-DMPIEXEC_EXECUTABLE={LAUNCHER}", *options])
        return build

    def test_find_package(self):
        build = self.configure(f"-DCMAKE_PREFIX_PATH={self.install('my tools')}")
        self.execute([CMAKE, "--build", build])
        self.assertEqual(self.kind_seen_by(build / "with_library"), "isend")
        self.assertEqual(self.kind_seen_by(build / "with_headers"), "absent")
        self.assertEqual(self.kind_seen_by(build / "with_headers", RUN), "isend")
        done = self.execute(self.tracked(build / "with_access", options=["--check"]))
        self.assertIn("MPI_Irecv was read while", done.stderr)

    def test_cxx_users_get_cxx20(self):
        build = self.configure(f"-DCMAKE_PREFIX_PATH={self.install('my tools')}", "-DWITH_CXX=ON")
        self.execute([CMAKE, "--build", build, "--target", "with_cxx"])

    def test_pkg_config(self):
        search = {"PKG_CONFIG_PATH": self.install("my tools") / "lib/pkgconfig"}
        for module, kind in ("mpireq", "isend"), ("mpireq-headers", "absent"):
            flags = self.execute(["pkg-config", "--cflags", "--libs", module], env=search).stdout
            self.execute([CC, "-Wl,--as-needed", CONSUMER / "kind.c", *shlex.split(flags),
                          "-o", module])
            self.assertEqual(self.kind_seen_by(self.folder / module), kind)

    def test_fetch_content(self):
        """Fetches the last commit. Of the library, it checks the plan, and builds nothing."""
        head = self.execute(["git", "-C", TESTS.parent, "rev-parse", "HEAD"], None)
        if head.returncode != 0 or not (TESTS.parent / ".git").exists():
            self.missing("a git checkout")
        build = self.configure(f"-DURL=file://{TESTS.parent}", f"-DCOMMIT={head.stdout.strip()}",
                               f"-DMPIREQ_MPI_COMPILERS={CC}")
        self.execute([CMAKE, "--build", build, "--target", "with_headers"])
        self.assertEqual(self.kind_seen_by(build / "with_headers", RUN), "isend")
        plan = self.execute(["ninja", "-C", build, "-t", "commands", "with_library"]).stdout
        self.assertRegex(plan, r"-o \S*lib/mpireq/\w+-[0-9.]+\.so")
        self.assertRegex(plan.splitlines()[-1], r"--no-as-needed .*libmpireq\.so.* -o with_library")
        self.assertNotIn("_test", self.execute(["ninja", "-C", build, "-t", "targets"]).stdout)
        for pattern in ("bin/mpireq-view", "lib/libmpireq.so", "lib/mpireq/*.so"):
            for built in BUILD.glob(pattern):
                (build / "_deps/mpireq-build" / built.relative_to(BUILD)).symlink_to(built)
        done = self.execute([CMAKE.with_name("ctest"), "--test-dir", build, "--verbose"])
        self.assertIn("1: isend\n", done.stdout)


if __name__ == "__main__":
    main()
