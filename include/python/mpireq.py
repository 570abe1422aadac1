"""Asks what an mpi4py request is, and names regions, in a job that runs under mpireq.

A request is an mpi4py.MPI.Request, or the value of a C MPI_Request as an integer. Importing this
module does not import mpi4py, so it does not initialise MPI.
"""

import contextlib
import ctypes
import importlib
import operator
from typing import Any, Iterator, Tuple

__all__ = ["FLAVORS", "KINDS", "NotLoadedError", "flavor", "kind", "region", "region_begin",
           "region_end", "wrap"]

# In the order of their values in <mpireq/kinds.h>.
KINDS = ("unknown", "null", "isend", "irecv", "isendrecv", "collective", "rma", "io", "flush",
         "persistent", "persistent_collective", "partitioned", "generalized")
FLAVORS = ("unknown", "null", "basic", "persistent", "partitioned", "generalized")

_CLASS_OF_FLAVOR = {"persistent": "Prequest", "partitioned": "Prequest", "generalized": "Grequest"}
_Answer = ctypes.c_int * 2  # the start of struct mpireq_info
_PROCESS = ctypes.CDLL(None)
_mark_region = getattr(_PROCESS, "mpireq_region", lambda name: None)


def region_begin(name: str) -> None:
    """Begins a part of the run that is timed apart. Without mpireq it does nothing."""
    _mark_region(name.encode(errors="replace"))


def region_end() -> None:
    """Ends the thread's innermost region."""
    _mark_region(None)


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    """For a `with` statement, or as a decorator."""
    region_begin(name)
    try:
        yield
    finally:
        region_end()


class NotLoadedError(RuntimeError):
    """libmpireq.so is not in this process, or is not tracking it."""


def _mpi() -> Any:
    return importlib.import_module("mpi4py.MPI")


def _handle_within(request: Any) -> Any:
    """The MPI_Request inside an mpi4py object: an int under MPICH, a pointer elsewhere."""
    bits = ctypes.c_uint32 if _mpi()._sizeof(request) == 4 else ctypes.c_uint64
    return bits.from_address(_mpi()._addressof(request))


def _as_object(request: Any) -> Any:
    if isinstance(request, _mpi().Request):
        return request
    try:
        value = operator.index(request)
    except TypeError:
        raise TypeError("expected an mpi4py request or an integer handle, not "
                        f"{type(request).__name__}") from None
    holder = _mpi().Request()
    _handle_within(holder).value = value
    return holder


def _ask(request: Any) -> Tuple[str, str]:
    holder = _as_object(request)
    query = getattr(_PROCESS, "mpireq_query", None)
    answer = _Answer()
    if query is None or query(ctypes.c_uint64(_handle_within(holder).value), 0, answer,
                              ctypes.c_size_t(ctypes.sizeof(answer))) != 0:
        raise NotLoadedError("mpireq is not tracking this process; start the job with mpireq-run")
    return KINDS[answer[0]], FLAVORS[answer[1]]


def kind(request: Any) -> str:
    """One of KINDS: "isend", "persistent" and so on, or "unknown" if it is not a live request."""
    return _ask(request)[0]


def flavor(request: Any) -> str:
    """One of FLAVORS, which tell what routines a request accepts."""
    return _ask(request)[1]


def wrap(handle: Any) -> Any:
    """A Request, Prequest or Grequest for the handle, whichever has the methods that it accepts."""
    holder = _as_object(handle)
    its_flavor = flavor(holder)
    if its_flavor == "unknown":
        raise ValueError(f"{_handle_within(holder).value:#x} is not a live request")
    request_class = getattr(_mpi(), _CLASS_OF_FLAVOR.get(its_flavor, "Request"))
    blank = request_class()
    _handle_within(blank).value = _handle_within(holder).value
    # A Grequest keeps a second copy of its handle, which only its constructor sets.
    return request_class(blank)
