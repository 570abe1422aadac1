"""Writes layout-1 anew: a hung job's states, and the reports that they are read into."""

import gzip
import socket

from hung import SAMPLE, HangTest, standing
from support import job


class Renewal(HangTest):
    def test_renew(self):
        self.launch("sample", "every_record", MPIREQ_STALL="0.5")
        self.signal_ranks(self.look_until(lambda report: standing(report)["deadlocked"],
                                          "the deadlock"))
        SAMPLE.mkdir(exist_ok=True)
        host = socket.gethostname().encode()
        for path in self.output.glob("*.state"):
            state = path.read_bytes().replace(b"\0" + host + b"\0",
                                              b"\0" + b"n".ljust(len(host) + 1, b"\0"), 1)
            path.write_bytes(state)
            (SAMPLE / f"{path.name.split('.')[0]}.state.gz").write_bytes(
                gzip.compress(state, mtime=0))
        self.view("--collect")
        for path in self.output.glob("*.json"):
            (SAMPLE / f"{path.name.split('.')[0]}.json").write_bytes(path.read_bytes())


if __name__ == "__main__":
    job.main()
