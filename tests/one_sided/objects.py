import contextlib

import numpy
from mpi4py import MPI

cells = numpy.zeros(100, "i")
window = MPI.Win.Create(cells[:10], 4, comm=MPI.COMM_WORLD)
window.Lock(0, MPI.LOCK_SHARED)
with contextlib.suppress(MPI.Exception):
    # rma-range: 4 bytes past the end
    window.Get(numpy.zeros(1, "i"), 0, (10, 1, MPI.INT))
window.Unlock(0)
with contextlib.suppress(MPI.Exception):
    # rma-epoch: which this process has not locked
    window.Flush(0)
window.Free()
