"""What the ranks do: the function that the argument names."""

import ctypes
import sys
import threading
from array import array

import mpireq
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
PEER = 1 - WORLD.rank


def exchange(tag):
    inbox, outbox = array("i", [-1]), array("i", [tag])
    receive = WORLD.Irecv(inbox, PEER, tag)  # EXCHANGE
    send = WORLD.Isend(outbox, PEER, tag)  # EXCHANGE
    MPI.Request.Waitall([receive, send])
    assert inbox == outbox


def sites():
    exchange(1)  # CALLER
    exchange(2)  # CALLER
    receive = WORLD.irecv(source=PEER)  # PICKLE
    WORLD.isend({"from": WORLD.rank}, PEER).wait()  # PICKLE
    assert receive.wait() == {"from": PEER}


def leak():
    WORLD.Isend(b"", MPI.PROC_NULL)  # BLAME


def threads():
    def work(number):
        for _ in range(5):
            exchange(number)

    workers = [threading.Thread(target=work, args=[number]) for number in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def callbacks():
    # mpi4py finalizes MPI after the interpreter has gone, so this one is run before.
    copy = MPI.COMM_SELF.Dup()
    copy.Set_attr(MPI.Comm.Create_keyval(delete_fn=lambda *_: exchange(1)), None)
    copy.Free()
    try:
        WORLD.Isend(b"", 99)
    except MPI.Exception as error:
        assert error.Get_error_class() == MPI.ERR_RANK
        exchange(2)


def raises(error, function, argument):
    try:
        function(argument)
    except error:
        return True
    return False


def queries():
    inbox = array("i", [0])
    made = [(WORLD.Irecv(inbox, PEER), "irecv", "basic", MPI.Request),
            (WORLD.Isend(b"four", PEER), "isend", "basic", MPI.Request),
            (MPI.COMM_SELF.Ibarrier(), "collective", "basic", MPI.Request),
            (WORLD.Send_init(b"", MPI.PROC_NULL), "persistent", "persistent", MPI.Prequest),
            (MPI.Grequest.Start(None, None, None), "generalized", "generalized", MPI.Grequest),
            (MPI.REQUEST_NULL, "null", "null", MPI.Request)]
    for request, kind, flavor, request_class in made:
        handle = MPI._handleof(request)
        assert (mpireq.kind(request), mpireq.flavor(request)) == (kind, flavor), kind
        assert mpireq.kind(handle) == mpireq.kind(ctypes.c_ssize_t(handle).value) == kind
        wrapped = mpireq.wrap(handle)
        assert type(wrapped) is request_class and wrapped == request, kind
        if kind == "generalized":
            wrapped.Complete()
        if kind == "persistent":
            wrapped.Start()
        wrapped.Wait()
        if kind == "persistent":
            wrapped.Free()
            assert mpireq.kind(handle) == "unknown" and raises(ValueError, mpireq.wrap, handle)
    assert raises(TypeError, mpireq.kind, "7")


def not_loaded():
    assert raises(mpireq.NotLoadedError, mpireq.kind, MPI.REQUEST_NULL)


def newer_routines():
    """Prints what becomes of calls that an MPI may lack, for which mpi4py has fallbacks."""
    def attempt(name, call):
        try:
            call()
            outcome = "ran"
        except (NotImplementedError, AttributeError, TypeError) as error:  # or mpi4py lacks it
            outcome = type(error).__name__
        if WORLD.rank == 0:
            print(name, outcome)

    inbox = bytearray(4)
    attempt("large count", lambda: exchange(1))
    attempt("Isendrecv", lambda: WORLD.Isendrecv(b"four", PEER, 0, inbox, PEER).Wait())
    attempt("Barrier_init", lambda: WORLD.Barrier_init().Free())
    attempt("Idup", lambda: WORLD.Idup(MPI.INFO_NULL)[1].Wait())
    attempt("Get_status_all", lambda: MPI.Request.Get_status_all([MPI.REQUEST_NULL]))
    attempt("Iflush_buffer", lambda: MPI.Iflush_buffer().Wait())


globals()[sys.argv[1]]()
