"""Correct on two ranks. mpi4py makes the buffers and the arrays of counts."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
for size in range(1, 1000, 100):
    MPI.Request.waitall([world.irecv(source=peer), world.isend(list(range(size)), dest=peer)])
    mine, both = array("d", [1] * size), array("d", [0] * 2 * size)
    world.Iallgatherv(mine, [both, [size, size]]).Wait()
