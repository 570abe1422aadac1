"""Stuck in Python, or reaching MPI through a library. Usage: outside.py CASE [LIBRARY]"""

import ctypes
import sys
import threading
import time

from mpi4py import MPI


def schlüssel():
    time.sleep(600)  # SLEEPS


class Solver:
    def __init__(self):
        ctypes.PyDLL(None).pause()  # HOLDS THE LOCK


def stuck():
    threading.Thread(target=schlüssel).start()
    time.sleep(0.2)
    Solver()  # MAKES A SOLVER


def loops():
    while True: MPI.UNDEFINED + 1  # LOOPS  # noqa: E701


def library():
    unlocked, locked = ctypes.CDLL(sys.argv[2]), ctypes.PyDLL(sys.argv[2])
    for _ in range(3):
        unlocked.synchronize()  # WITHOUT THE LOCK
        unlocked.synchronize()  # BY THE SAME C STACK
        locked.synchronize()  # WITH THE LOCK
        unlocked.descend(40)  # DEEP
        locked.from_own_thread()


globals()[sys.argv[1]]()  # MAIN
