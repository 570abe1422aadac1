"""mpireq-view --watch."""

import fcntl
import os
import pty
import re
import struct
import termios

from hung import HangTest
from support import job
from support.job import once


@once
class Watch(HangTest):
    def read_until(self, stream, pattern):
        text = ""
        while not re.search(pattern, text, re.MULTILINE):
            line = stream.readline()
            self.assertTrue(line, text)
            text += line
        return text

    def watch(self, *options, **streams):
        self.look_until(lambda report: True, "the ranks to start")
        return self.start(["timeout", job.LIMIT, job.VIEW, "--watch", *options, self.output],
                          **streams)

    def test_into_a_pipe_until_the_job_ends(self):
        self.launch("slow", "partly_complete", ranks=3, MPIREQ_STALL="0.2")
        watch = self.watch()
        text = self.read_until(watch.stdout,
                               r"^ +0 Waitall slow.c:\d+ +[\d.]+s 2 irecv( +0){3} +1$")
        text += self.read_until(watch.stdout, r"^ +2 outside MPI ")
        text += self.read_until(watch.stdout, r"^\[stall\] rank 0, Waitall")
        self.release()
        text += watch.stdout.read()
        self.assertEqual(watch.wait(), 0)
        self.assertIn("SUMMARY: ", text)
        self.assertNotIn("\x1b", text)

    def test_rates_and_the_status_after_a_death(self):
        self.launch("work", "until_go")
        watch = self.watch("--rank", "1")
        text = self.read_until(watch.stdout, r"^ +1 .*( +[1-9][\d.]*[kMG]?){3} +0$")
        self.assertNotRegex(text, r"(?m)^ +0 ")
        self.signal_ranks(self.view())
        self.assertIn("died", watch.stdout.read())
        self.assertEqual(watch.wait(), 0)

    def test_a_small_terminal_keeps_the_culprit(self):
        self.launch("slow", "late_rank", ranks=3)
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 7, 80, 0, 0))
        self.watch(stdout=theirs, env={"TERM": "xterm"})
        os.close(theirs)
        with open(ours) as screen:
            text = self.read_until(screen, r"holds up ranks 0,2(.*\n)+and 2 more ranks")
        frame = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", text.split("\x1b[H\x1b[J")[-1]).splitlines()
        self.assertLess(len(frame), 7)
        self.assertRegex(frame[3], r"^ +1 outside MPI")
        self.assertLessEqual(max(map(len, frame)), 80)


if __name__ == "__main__":
    job.main()
