"""Options reach ranks that start from an empty environment, on two loopback addresses."""

import shlex
from pathlib import Path

from support.job import LAUNCHER, LIBRARY, MPI, OPEN_MPI, RUN, JobTest, main

SSH = Path(__file__).with_name("local_ssh")
HOSTS = "127.0.0.2,127.0.0.3"
REPORT = ["sh", "-c",
          'echo "$MPIREQ_STACK_DEPTH $MPIREQ_OUTPUT $MINE $(grep -cm1 "$0" /proc/$$/maps)"',
          LIBRARY.name]


class Hosts(JobTest):
    def launch(self, *options):
        if OPEN_MPI:
            start = ["--mca", "plm_rsh_no_tree_spawn", "1", "--bind-to", "none", "-H", HOSTS]
        else:
            start = ["-launcher", "ssh", "-launcher-exec", SSH, "-localhost", "127.0.0.1",
                     "-hosts", HOSTS]
        second = ["-H", HOSTS] if OPEN_MPI else []
        return [LAUNCHER, *start, *options, "-n", "1", *REPORT, ":", *second, "-n", "1", *REPORT]

    def assert_reached(self, command, mine, **env):
        output = self.folder / "a b;c"
        agent = "OMPI_MCA_plm_rsh_agent" if MPI < "openmpi-5" else "PRTE_MCA_plm_ssh_agent"
        result = self.execute([RUN, "-q", "--stack-depth", "5", "-o", output, *command],
                              env={agent: SSH, "TMPDIR": self.folder, "MINE": "kept", **env})
        lines = [line.rsplit(" ", 2) for line in result.stdout.splitlines()]
        self.assertEqual([(ours, loaded) for ours, _, loaded in lines], [(f"5 {output}", "1")] * 2)
        self.assertEqual("kept" in [theirs for _, theirs, _ in lines], mine)

    def test_both_programs_of_a_launch(self):
        self.assert_reached(self.launch(), mine=not OPEN_MPI)

    def test_a_launcher_in_a_script(self):
        (self.folder / "job.sh").write_text(shlex.join(map(str, self.launch())))
        self.assert_reached(["sh", "job.sh"], mine=not OPEN_MPI)

    def test_beside_the_users_own_forwarding(self):
        if not OPEN_MPI:
            return self.assert_reached(self.launch("-genv", "MINE", "kept"), True, MINE="")
        self.assert_reached(self.launch("-x", "MINE"), True)
        self.assert_reached(self.launch("--mca", "mca_base_env_list", "MINE"), True)
        self.assert_reached(self.launch(), True, OMPI_MCA_mca_base_env_list="MINE")

    def test_forwarding_that_cannot_be_joined_still_works(self):
        if not MPI.startswith("openmpi-4"):
            self.skipTest("only Open MPI 4 has ways of forwarding that exclude each other")
        (self.folder / ".openmpi").mkdir()
        (self.folder / "tune").write_text("-x MINE=kept\n")
        job = ["-n", "1", "printenv", "MINE"]
        self.assertEqual(self.execute([RUN, LAUNCHER, "--tune", "tune", *job]).stdout, "kept\n")
        (self.folder / ".openmpi/mca-params.conf").write_text("mca_base_env_list = MINE=kept\n")
        result = self.execute([RUN, LAUNCHER, *job], env={"HOME": self.folder})
        self.assertEqual(result.stdout, "kept\n")


if __name__ == "__main__":
    main()
