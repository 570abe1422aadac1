"""Writes the sample of a new layout: a hung job's states, and the reports made from them."""

import gzip
import socket
import struct

from hung import SAMPLE, HangTest, standing
from support import job

RELEASED = 3  # the newest layout whose sample must stay as it is


class Renewal(HangTest):
    def test_renew(self):
        self.launch("sample", "every_record", MPIREQ_STALL="0.5")
        self.signal_ranks(self.look_until(lambda report: standing(report)["deadlocked"],
                                          "the deadlock"))
        (layout,) = struct.unpack_from("<I", next(self.output.glob("*.state")).read_bytes(), 8)
        self.assertGreater(layout, RELEASED, "this layout is released: raise state::version")
        sample = SAMPLE.with_name(f"layout-{layout}")
        sample.mkdir(exist_ok=True)
        host = socket.gethostname().encode()
        for path in self.output.glob("*.state"):
            (live,) = job.LIVE_STATES.glob(f"{path.stem}.*")
            state = live.read_bytes().replace(b"\0" + host + b"\0",
                                              b"\0" + b"n".ljust(len(host) + 1, b"\0"), 1)
            live.unlink()
            path.write_bytes(state)
            (sample / f"{path.name.split('.')[0]}.state.gz").write_bytes(
                gzip.compress(state, mtime=0))
        self.view("--collect")
        for path in self.output.glob("*.json"):
            (sample / f"{path.name.split('.')[0]}.json").write_bytes(path.read_bytes())


if __name__ == "__main__":
    job.main()
