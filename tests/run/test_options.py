"""Options, variables, bad input, and which form mpireq-run takes."""

import os
import shutil

from support.job import LIBRARY, RUN, JobTest, main

INSIDE = {"PMI_RANK": "0"}


class Options(JobTest):
    def seen(self, *options, env=None, run=RUN):
        out = self.execute([run, *options, "env", "-0"], env=env).stdout
        return dict(entry.split("=", 1) for entry in out.split("\0") if entry)

    def refused(self, words, named, env=None, status=2):
        result = self.execute([RUN, *words], status, env)
        self.assertIn(named, result.stderr)
        self.assertEqual(result.stdout, "")

    def test_options_become_variables_in_both_forms(self):
        for form in {}, INSIDE:
            seen = self.seen("-oa b", "--check", "--stall=1.5", "--state-dir", "./s/t",
                             "--stack-depth", "7", "-q", "--", env=form)
            seen.pop("MPIREQ_RUN", None)
            self.assertEqual({name: seen[name] for name in seen if name.startswith("MPIREQ_")}, {
                "MPIREQ_OUTPUT": f"{self.folder.resolve()}/a b", "MPIREQ_CHECK": "1",
                "MPIREQ_STALL": "1.5", "MPIREQ_STATE_DIR": f"{self.folder.resolve()}/s/t",
                "MPIREQ_STACK_DEPTH": "7", "MPIREQ_QUIET": "1"})

    def test_an_option_wins_over_its_variable_and_empty_is_unset(self):
        seen = self.seen("--stall", "3", env={"MPIREQ_STALL": "9", "MPIREQ_CHECK": "Yes",
                                              "MPIREQ_OUTPUT": "here", "MPIREQ_STACK_DEPTH": ""})
        self.assertEqual((seen["MPIREQ_STALL"], seen["MPIREQ_CHECK"], seen["MPIREQ_OUTPUT"]),
                         ("3", "1", f"{self.folder.resolve()}/here"))

    def test_bad_options_are_named(self):
        for words, named in [
                (["--chek"], "'--chek'"), (["-z"], "'-z'"), (["--stall", "soon"], "'soon'"),
                (["--stall", "-1"], "--stall"), (["--stall", "2e9"], "1000000000"),
                (["--stack-depth", "0"], "1 to 128"), (["--stack-depth=129"], "'129'"),
                (["--error-exitcode", "256"], "'256'"), (["--timeout", "nan"], "'nan'"),
                (["--check=maybe"], "'maybe'"), (["--output="], "--output"),
                (["--suppressions", "absent"], "absent"), (["--\x1b[2J"], "--\\x1b[2J")]:
            with self.subTest(words):
                self.refused([*words, "echo", "ran"], named)
        self.refused(["--stall"], "--stall needs")
        self.refused(["--check"], "no command")

    def test_bad_variables_are_named(self):
        self.refused(["echo", "ran"], "MPIREQ_CHEK", {"MPIREQ_CHEK": "1"})
        self.refused(["echo", "ran"], "'deep' for MPIREQ_STACK_DEPTH",
                     {"MPIREQ_STACK_DEPTH": "deep"})

    def test_a_program_that_cannot_run_is_named(self):
        (self.folder / "plain").touch()
        for form in {}, INSIDE:
            self.refused(["absent"], "'absent'", form, 127)
            self.refused(["plain"], "write ./plain", form, 127)
            self.refused(["./plain"], "'./plain'", form, 126)

    def test_a_folder_that_cannot_be_written_is_refused(self):
        (self.folder / "file").touch()
        (self.folder / "locked").mkdir(0o500)
        folders = ["file", "file/below", "/proc/absent", "/proc/self"]
        for folder in folders + (["locked"] if os.geteuid() else []):
            for option in "--output", "--state-dir":
                for form in {}, INSIDE:
                    self.refused([option, folder, "echo", "ran"], folder, form)
        self.assertEqual(list(self.folder.glob("mpireq-*")), [])

    def test_a_run_without_mpi_leaves_nothing_and_says_so(self):
        self.assertIn("never called MPI", self.execute([RUN, "true"]).stderr)
        self.assertEqual(self.execute([RUN, "--quiet", "true"]).stderr, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_static_and_setuid_programs_are_named(self):
        self.execute(["gcc", "-static", "-xc", "-", "-o", "static"], input="int main(void) {}")
        self.assertIn("'./static' is linked statically",
                      self.execute([RUN, "env", "./static"]).stderr)
        shutil.copy("/bin/true", self.folder / "setuid")
        (self.folder / "setuid").chmod(0o4700)
        self.assertIn("'./setuid' is setuid", self.execute([RUN, "./setuid"]).stderr)

    def test_only_options_that_drop_the_environment_are_blamed(self):
        for words in "-genvnone", "-genv LD_PRELOAD", "--export=NONE", "--export NONE", "env -i":
            self.assertIn(f"'{words}' keeps",
                          self.execute([RUN, "true", *words.split(), "./app"]).stderr)
        for words in "-x LD_PRELOAD", "--export ALL", "--export=ALL,A=1", "-genv A LD_PRELOAD":
            self.assertIn("Possible reasons",
                          self.execute([RUN, "true", *words.split(), "./app"]).stderr)

    def test_programs_are_looked_for_on_the_path_and_other_files_are_not_blamed(self):
        (self.folder / "bin").mkdir()
        self.execute(["gcc", "-static", "-xc", "-", "-o", "bin/static"], input="int main(void) {}")
        path = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        self.assertIn("'static' is linked", self.execute([RUN, "static"], env=path).stderr)
        program = (self.folder / "bin/static").read_bytes()
        for name, content in ("cut", program[:100]), ("script", b"#!/bin/sh"):
            (self.folder / name).write_bytes(content)
            (self.folder / name).chmod(0o700)
        done = self.execute([RUN, "true", "cut", "script", "bin", "", "--", "x" * 100_000])
        self.assertIn("Possible reasons", done.stderr)

    def test_unshared_folders_come_first_if_a_good_job_named_hosts(self):
        for command, status, first in ((["true", "-hosts", "a"], 0, "do not share"),
                                       (["false", "-hosts", "a"], 1, "get through MPI_Init"),
                                       (["true", "-hostsx"], 0, "never called MPI")):
            self.assertIn(first, self.execute([RUN, *command], status).stderr.splitlines()[1])

    def test_bad_suppressions_are_refused_even_when_quiet(self):
        os.mkfifo(self.folder / "pipe")
        (self.folder / "bad").write_text("leak\n")
        for name, named in (("absent", "mpireq-run: cannot read the suppressions file"),
                            ("pipe", "must be a plain file"), ("bad", "bad:1: ")):
            self.refused(["-q", "--suppressions", name, "echo", "ran"], named)
        self.execute([RUN, "--suppressions", os.devnull, "true"])

    def test_inside_is_told_from_around(self):
        batch = {"SLURM_PROCID": "0", "SLURM_JOB_ID": "7"}
        for env, inside in [
                ({}, False), (batch, False), ({**batch, "SLURM_STEP_ID": "4294967290"}, False),
                ({**batch, "SLURM_STEP_ID": "0"}, True), (INSIDE, True),
                ({"OMPI_COMM_WORLD_RANK": "1"}, True), ({"PMIX_RANK": "0"}, True)]:
            with self.subTest(env):
                self.assertEqual("MPIREQ_RUN" not in self.seen(env=env), inside)
        (self.folder / "mpirun.any").write_text('#!/bin/sh\necho "run $MPIREQ_RUN"\n')
        (self.folder / "mpirun.any").chmod(0o700)
        self.assertRegex(self.execute([RUN, "./mpirun.any"], env=INSIDE).stdout, r"run \w")

    def test_inside_it_execs_and_refuses_outer_options(self):
        process = self.start([RUN, "sh", "-c", "echo $$"], INSIDE)
        self.assertEqual(process.communicate(), (f"{process.pid}\n", ""))
        for option in "--timeout", "--error-exitcode", "--suppressions":
            self.refused([option, "1", "true"], f"{option} works only around a launcher", INSIDE)

    def test_an_existing_preload_stays_first_and_ours_comes_once(self):
        seen = self.seen(RUN, env={"LD_PRELOAD": "libm.so.6"})
        self.assertEqual([os.path.basename(entry) for entry in seen["LD_PRELOAD"].split(":")],
                         ["libm.so.6", LIBRARY.name])

    def test_it_is_found_through_a_link(self):
        (self.folder / "link").symlink_to(RUN)
        maps = self.execute([self.folder / "link", "cat", "/proc/self/maps"]).stdout
        self.assertIn(str(LIBRARY.resolve()), maps)


if __name__ == "__main__":
    main()
