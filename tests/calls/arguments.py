"""marked.py explains the comments."""

from array import array
from contextlib import suppress

from mpi4py import MPI

values = array("i", [0, 0])
with suppress(MPI.Exception):
    MPI.COMM_WORLD.Send(values, dest=3)  # WARNING: dest = 3
pair = MPI.INT.Create_contiguous(2)
with suppress(MPI.Exception):
    MPI.COMM_WORLD.Send([values, 1, pair], dest=0)  # WARNING: not committed
pair.Free()
MPI.COMM_WORLD.allreduce(1)
MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, values)
