"""Ends in the way that its argument names."""

import ctypes
import faulthandler
import sys

from mpi4py import MPI


def abort_job(*error):
    print("hook ran", flush=True)
    MPI.COMM_WORLD.Abort(3)


def catch_as_pytest_does():
    try:
        int("ten")
    except ValueError:
        sys.last_type, sys.last_value, sys.last_traceback = sys.exc_info()


how = sys.argv[1]
if how == "hook":
    sys.excepthook = abort_job
if how == "caught":
    catch_as_pytest_does()
    sys.exit(2)
if how == "interrupt":
    raise KeyboardInterrupt
if how == "fault":
    faulthandler.enable()
    ctypes.string_at(8)
request = MPI.COMM_WORLD.Irecv(bytearray(1), 0)
raise KeyError("steps")  # BLAME
