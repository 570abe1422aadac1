"""CPack's archive and .deb, unpacked in a path with a space."""

import shutil

from installed import CMAKE, InstallTest
from support.job import BUILD, main


class Packages(InstallTest):
    def pack(self, generator, pattern):
        self.execute([CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake",
                      "-G", generator, "-B", self.folder / "my packages"])
        (package,) = (self.folder / "my packages").glob(pattern)
        return package

    def test_archive(self):
        shutil.unpack_archive(self.pack("TGZ", "*.tar.gz"), self.folder / "my tools")
        (run,) = self.folder.glob("my tools/*/bin/mpireq-run")
        self.assert_tracks(run)

    def test_deb(self):
        self.on_path("dpkg-shlibdeps")
        package = self.pack("DEB", "*.deb")
        depends = self.execute(["dpkg-deb", "--field", package, "Depends"]).stdout
        self.assertIn("libdw", depends)
        self.assertNotIn("mpi", depends)
        self.execute(["dpkg-deb", "--extract", package, "my root"])
        self.assert_tracks(self.folder / "my root/usr/bin/mpireq-run")


if __name__ == "__main__":
    main()
