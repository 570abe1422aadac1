"""A command finds the same world under mpireq-run as without it."""

import os
import signal

from support.job import RUN, JobTest, main

FORMS = {"around": {}, "inside": {"PMI_RANK": "0"}}
OURS = ("MPIREQ_", "LD_PRELOAD=", "LD_LIBRARY_PATH=", "OMPI_MCA_mca_base_env_list_internal=",
        "PMIX_MCA_pmdl_ompi_include_envars=")


class Transparency(JobTest):
    def assert_same(self, command, env=None, keep=lambda text: text, **options):
        for form, sign in FORMS.items():
            with self.subTest(form):
                bare, under = (
                    self.execute([*before, *command], None, {**sign, **(env or {})}, **options)
                    for before in ([], [RUN, "-q"]))
                self.assertEqual((under.returncode, keep(under.stdout), under.stderr),
                                 (bare.returncode, keep(bare.stdout), bare.stderr))

    def test_arguments(self):
        self.assert_same(["printf", "[%s]", "", "a b", "$HOME", "*", "--check", "-o", "\n\udcff"])

    def test_a_lone_word_is_not_given_to_a_shell(self):
        (self.folder / "a b;c").symlink_to("/bin/true")
        self.assert_same(["./a b;c"])

    def test_environment(self):
        def without_ours(text):
            return [entry for entry in text.split("\0") if not entry.startswith(OURS)]
        odd = {"BASH_FUNC_module%%": "() { :; }", "a.b": "\udcff", "EMPTY": "", "SHLVL": "5"}
        for locale in "C", "xx_YY.absent":
            self.assert_same(["env", "-0"], {**odd, "LC_ALL": "", "LANG": locale}, without_ours)

    def test_standard_input(self):
        self.assert_same(["cat"], input="one\ntwo")

    def test_open_files(self):
        listing = ["ls", "/proc/self/fd"]
        self.assert_same(listing)
        self.assert_same(listing, preexec_fn=lambda: os.close(0))
        with open(os.devnull) as extra:
            self.assert_same(listing, pass_fds=[extra.fileno()])

    def test_signal_dispositions_and_mask(self):
        def unusual():
            for number in signal.SIGPIPE, signal.SIGINT, signal.SIGHUP, signal.SIGFPE:
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD])
        for prepare in None, unusual:
            self.assert_same(["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
                             preexec_fn=prepare)

    def test_exit_status_and_death_by_signal(self):
        for ending in "exit 0", "exit 143", "kill -TERM $$", "kill -KILL $$", "kill -PIPE $$":
            self.assert_same(["sh", "-c", ending])

    def test_a_closed_standard_error_does_not_cost_the_status(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.execute([RUN, "sh", "-c", "exit 5"], 5, stderr=writer)
        os.close(writer)


if __name__ == "__main__":
    main()
