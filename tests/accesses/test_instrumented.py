"""buffer-access and rma-race in programs that were built with mpireq-access."""

import shlex

from accessed import HERE, AccessTest
from support.job import BUILD, FC, launcher, main


class Instrumented(AccessTest):
    def flags(self, *options):
        return shlex.split(self.execute(["pkg-config", *options, "mpireq-access"],
                                        env={"PKG_CONFIG_PATH": BUILD / "lib/pkgconfig"}).stdout)

    def check(self, name, *flags, compiler=None):
        source = HERE / name
        compiling = self.flags("--variable=fflags" if source.suffix == ".f90" else "--cflags")
        program = self.compile(source, "-w", *compiling, *flags, *self.flags("--libs"),
                               compiler=compiler)
        self.assertNotIn("tsan", self.execute(["ldd", program]).stdout)
        self.assertEqual(self.execute([*launcher(2), program, "all"]).stderr, "")
        findings = self.findings(program, "all", OMP_WAIT_POLICY="passive")
        self.assert_marked(source, findings)
        return findings

    def test_c_with_gcc(self):
        messages = [each["message"] for each in self.check("pending.c", "-D_FORTIFY_SOURCE=2")]
        self.assertIn("the receive buffer of MPI_Irecv was read while its request was active",
                      messages)

    def test_c_with_clang(self):
        self.check("pending.c", "-fno-sanitize-link-runtime", compiler=self.on_path("clang"))

    def test_cxx_with_openmp(self):
        self.check("windows.cpp", "-fopenmp")

    def test_cxx_with_clang(self):
        self.check("windows.cpp", "-fno-sanitize-link-runtime", compiler=self.on_path("clang++"))

    def test_fortran(self):
        if not FC:
            self.missing("a Fortran compiler")
        self.check("pending.f90")


if __name__ == "__main__":
    main()
