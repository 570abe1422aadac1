"""Signals, the terminal and --timeout."""

import fcntl
import os
import signal
import sys
import termios

from support.job import LIMIT, RUN, JobTest, is_running, main

# Prints each signal that it gets with its sender, until SIGUSR2.
LISTENER = [sys.executable, "-u", "-c", """
import signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready")
while (got := signal.sigwaitinfo(wanted)).si_signo != signal.SIGUSR2:
    print(got.si_signo, got.si_pid)
"""]


class Ending(JobTest):
    def listener(self, **options):
        process = self.start([RUN, "-q", *LISTENER], start_new_session=True, **options)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def assert_nothing_more(self, process):
        process.send_signal(signal.SIGUSR1)  # Once this is through, so is any earlier one.
        self.assertEqual(process.stdout.readline(), f"{signal.SIGUSR1:d} {process.pid}\n")
        process.send_signal(signal.SIGUSR2)
        self.assertEqual(process.stdout.read(), "")
        self.assertEqual(process.wait(LIMIT), 0)

    def terminal(self):
        keyboard, device = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, device)
        return keyboard, {"stdin": device,
                          "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}

    def test_signals_are_passed_on(self):
        process = self.listener()
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGINT:
            process.send_signal(number)
            self.assertEqual(process.stdout.readline(), f"{number:d} {process.pid}\n")
        self.assert_nothing_more(process)

    def test_a_signal_to_the_group_arrives_once(self):
        process = self.listener()
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.stdout.readline(), f"{signal.SIGTERM:d} {os.getpid()}\n")
        self.assert_nothing_more(process)

    def test_ctrl_c_arrives_once(self):
        keyboard, options = self.terminal()
        process = self.listener(**options)
        os.write(keyboard, b"\x03")
        self.assertEqual(process.stdout.readline(), f"{signal.SIGINT:d} 0\n")
        self.assert_nothing_more(process)

    def test_the_job_reads_the_terminal(self):
        keyboard, options = self.terminal()
        process = self.start([RUN, "sh", "-c", "test -t 0 && head -n 1"], start_new_session=True,
                             **options)
        os.write(keyboard, b"typed\n")
        self.assertEqual(process.communicate(timeout=LIMIT)[0], "typed\n")

    def test_sigkill_reaches_the_job(self):
        process = self.listener()
        process.send_signal(signal.SIGUSR1)
        process.stdout.readline()
        process.kill()
        self.assertEqual(process.communicate(timeout=LIMIT)[0], "")

    def test_timeout_ends_orphans_but_no_stranger(self):
        job = "setsid sh -c 'sleep 600 & echo $!'; sleep 600"
        script = 'sleep 600 >&- 2>&- & echo $!; exec "$0" --timeout 2 sh -c "$1"'
        result = self.execute(["sh", "-c", script, RUN, job], 124)
        stranger, orphan = map(int, result.stdout.split())
        self.assertTrue(is_running(stranger))
        os.kill(stranger, signal.SIGKILL)
        self.assertFalse(is_running(orphan))
        self.assertIn("after 2 s (--timeout)", result.stderr)

    def test_timeout_ends_a_job_that_ignores_sigterm(self):
        self.execute([RUN, "--timeout", "0.1", "sleep", "600"], 124,
                     preexec_fn=lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN))

    def test_a_timeout_that_is_off_or_not_reached_changes_nothing(self):
        for seconds in "0", "0.0", "1e9":
            self.execute([RUN, "--timeout", seconds, "sh", "-c", "sleep 0.1; exit 7"], 7)

    def test_a_job_that_succeeds_keeps_its_background_work(self):
        pid = int(self.execute([RUN, "sh", "-c", "sleep 600 >&- 2>&- & echo $!"]).stdout)
        self.assertTrue(is_running(pid))
        os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
