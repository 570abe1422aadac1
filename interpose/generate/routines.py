"""The table of routines: what each does, and the role of each parameter.

Signatures are not here: they come from each MPI's own mpi.h. A role is a member of the handler's
argument struct in interpose/mpi; `a+b` fills two, and `_` is a parameter that the tool ignores.
"""

from dataclasses import dataclass, replace
from typing import Iterator, List


@dataclass(frozen=True)
class Family:
    names: str  # without MPI_; X_ stands for MPIX_
    handler: str
    roles: str
    traits: str = ""  # from state::trait
    kind: str = ""  # of the request that it creates
    constants: str = ""  # member=value, for the argument struct
    large: bool = False  # has _c forms


MESSAGE = "part.buffer part.count part.type part.peer part.tag communicator"
EXCHANGE = ("part.buffer part.count part.type part.peer part.tag "
            "reply.buffer reply.count reply.type reply.peer reply.tag communicator")
REPLACE = ("part.buffer+reply.buffer part.count+reply.count part.type+reply.type "
           "part.peer part.tag reply.peer reply.tag communicator")
PARTITIONED = ("part.buffer partitions part.count part.type part.peer part.tag communicator "
               "_ request")
BOTH = "tagged sends receives"

POINT_TO_POINT = [
    Family("Send Bsend Rsend Ssend", "message", MESSAGE, "tagged sends blocks", large=True),
    Family("Recv", "message", f"{MESSAGE} _", "tagged receives blocks", large=True),
    Family("Isend Ibsend Irsend Issend X_Isend_enqueue", "message", f"{MESSAGE} request",
           "tagged sends", "isend", large=True),
    Family("Irecv X_Irecv_enqueue", "message", f"{MESSAGE} request", "tagged receives", "irecv",
           large=True),
    Family("X_Stream_isend", "message", f"{MESSAGE} _ _ request", "tagged sends", "isend",
           large=True),
    Family("X_Stream_irecv", "message", f"{MESSAGE} _ _ request", "tagged receives", "irecv",
           large=True),
    Family("Send_init Bsend_init Rsend_init Ssend_init", "message", f"{MESSAGE} request",
           "tagged sends", "persistent", large=True),
    Family("Recv_init", "message", f"{MESSAGE} request", "tagged receives", "persistent",
           large=True),
    Family("Psend_init", "partitioned", PARTITIONED, "tagged sends", "partitioned", large=True),
    Family("Precv_init", "partitioned", PARTITIONED, "tagged receives", "partitioned", large=True),
    Family("Sendrecv", "exchange", f"{EXCHANGE} _", f"{BOTH} blocks", large=True),
    Family("Sendrecv_replace", "exchange", f"{REPLACE} _", f"{BOTH} blocks", large=True),
    Family("Isendrecv", "exchange", f"{EXCHANGE} request", BOTH, "isendrecv", large=True),
    Family("Isendrecv_replace", "exchange", f"{REPLACE} request", BOTH, "isendrecv", large=True),
    Family("Probe", "probe", "part.peer part.tag communicator _", "tagged receives blocks"),
    Family("Iprobe", "probe", "part.peer part.tag communicator flag _", "tagged receives polls"),
    Family("Mprobe", "probe", "part.peer part.tag communicator matched _",
           "tagged receives blocks"),
    Family("Improbe", "probe", "part.peer part.tag communicator flag matched _",
           "tagged receives polls"),
    Family("Mrecv", "matched_receive", "part.buffer part.count part.type matched _",
           "tagged receives blocks", large=True),
    Family("Imrecv", "matched_receive", "part.buffer part.count part.type matched request",
           "tagged receives", "irecv", large=True),
]

WAIT = "completes blocks"
TEST = "completes polls"

REQUESTS = [
    Family("Wait X_Wait_enqueue", "complete_all", "handles _", WAIT),
    Family("Test", "complete_all", "handles flag _", TEST),
    Family("Waitall X_Waitall_enqueue", "complete_all", "count handles statuses", WAIT),
    Family("Testall", "complete_all", "count handles flag statuses", TEST),
    Family("Waitany", "complete_any", "count handles index _", f"{WAIT} any_of"),
    Family("Testany", "complete_any", "count handles index flag _", f"{TEST} any_of"),
    Family("Waitsome", "complete_some", "count handles outcount indices statuses",
           f"{WAIT} any_of"),
    Family("Testsome", "complete_some", "count handles outcount indices statuses",
           f"{TEST} any_of"),
    Family("Start", "start", "handles"),
    Family("Startall", "start", "count handles"),
    Family("Request_free", "free_request", "handles"),
    Family("Cancel", "cancel", "handles"),
    Family("Request_get_status", "inspect", "handle flag _", "polls"),
    Family("Request_get_status_all", "inspect", "count handles flag _", "polls"),
    Family("Request_get_status_any", "inspect", "count handles index flag _", "polls any_of"),
    Family("Request_get_status_some", "inspect", "count handles outcount indices _",
           "polls any_of"),
    Family("X_Request_is_complete", "ask_complete", "handle", "polls"),
    Family("Pready", "make_ready", "first+last handle"),
    Family("Pready_range", "make_ready", "first last handle"),
    Family("Pready_list", "make_ready", "length partitions handle"),
    Family("Parrived", "ask_arrived", "handle first flag", "polls"),
    Family("Grequest_complete", "mark_complete", "handle"),
    Family("Grequest_start", "operation", "_ _ _ _ request", kind="generalized"),
    Family("X_Grequest_start", "operation", "_ _ _ _ _ _ request", kind="generalized"),
    Family("X_Grequest_class_allocate", "operation", "_ _ request", kind="generalized"),
    Family("Buffer_iflush", "operation", "request", kind="flush"),
    Family("Comm_iflush_buffer", "operation", "communicator request", kind="flush"),
    Family("Session_iflush_buffer", "operation", "_ request", kind="flush"),
    Family("Buffer_flush", "operation", "", "blocks"),
    Family("Comm_flush_buffer", "operation", "communicator", "blocks"),
    Family("Session_flush_buffer", "operation", "_", "blocks"),
    Family("Buffer_detach", "operation", "_ _", "blocks", large=True),
    Family("Comm_detach_buffer", "operation", "communicator _ _", "blocks", large=True),
    Family("Session_detach_buffer", "operation", "_ _ _", "blocks", large=True),
]


def collective(name: str, pattern: str, roles: str) -> Iterator[Family]:
    """The blocking, nonblocking and persistent forms. Open MPI 4 has the last as MPIX_."""
    base = Family(name, "collective", f"{roles} communicator", "collective",
                  constants=f"pattern=Pattern::{pattern}", large=bool(roles))
    yield replace(base, traits="collective blocks")
    yield replace(base, names=f"I{name.lower()}", roles=f"{base.roles} request", kind="collective")
    yield replace(base, names=f"{name}_init X_{name}_init", roles=f"{base.roles} _ request",
                  kind="persistent_collective")


SEND = "send.buffer send.count send.type"
SEND_V = "send.buffer send.counts send.displacements send.type"
SEND_W = f"{SEND_V}s"
RECEIVE, RECEIVE_V, RECEIVE_W = (side.replace("send", "receive") for side in (SEND, SEND_V, SEND_W))
REDUCE = "send.buffer receive.buffer send.count+receive.count send.type+receive.type _"

COLLECTIVES = [
    *collective("Barrier", "barrier", ""),
    *collective("Bcast", "broadcast", "send.buffer+receive.buffer send.count+receive.count "
                "send.type+receive.type root"),
    *collective("Gather", "gather", f"{SEND} {RECEIVE} root"),
    *collective("Gatherv", "gather", f"{SEND} {RECEIVE_V} root"),
    *collective("Scatter", "scatter", f"{SEND} {RECEIVE} root"),
    *collective("Scatterv", "scatter", f"{SEND_V} {RECEIVE} root"),
    *collective("Allgather", "allgather", f"{SEND} {RECEIVE}"),
    *collective("Allgatherv", "allgather", f"{SEND} {RECEIVE_V}"),
    *collective("Alltoall", "alltoall", f"{SEND} {RECEIVE}"),
    *collective("Alltoallv", "alltoall", f"{SEND_V} {RECEIVE_V}"),
    *collective("Alltoallw", "alltoall", f"{SEND_W} {RECEIVE_W}"),
    *collective("Reduce", "reduce", f"{REDUCE} root"),
    *collective("Allreduce", "allreduce", REDUCE),
    *collective("Scan", "allreduce", REDUCE),
    *collective("Exscan", "exclusive_scan", REDUCE),
    *collective("Reduce_scatter_block", "reduce_scatter", REDUCE),
    *collective("Reduce_scatter", "reduce_scatter",
                "send.buffer receive.buffer send.counts+receive.counts send.type+receive.type _"),
    *collective("Neighbor_allgather", "neighbor_allgather", f"{SEND} {RECEIVE}"),
    *collective("Neighbor_allgatherv", "neighbor_allgather", f"{SEND} {RECEIVE_V}"),
    *collective("Neighbor_alltoall", "neighbor_alltoall", f"{SEND} {RECEIVE}"),
    *collective("Neighbor_alltoallv", "neighbor_alltoall", f"{SEND_V} {RECEIVE_V}"),
    *collective("Neighbor_alltoallw", "neighbor_alltoall", f"{SEND_W} {RECEIVE_W}"),
    Family("X_Comm_iagree", "operation", "communicator _ request", "collective", "collective"),
]

DATA = "data.buffer data.count data.type"
TARGET = "target _ _ _"
RESULT = "result.buffer result.count result.type"


def one_sided(name: str, traits: str, roles: str) -> Iterator[Family]:
    yield Family(name, "operation", f"{roles} window", traits, large=True)
    yield Family(f"R{name.lower()}", "operation", f"{roles} window request", traits, "rma",
                 large=True)


WINDOWS = [
    *one_sided("Put", "sends", f"{DATA} {TARGET}"),
    *one_sided("Get", "receives", f"{DATA} {TARGET}"),
    *one_sided("Accumulate", "sends", f"{DATA} {TARGET} reduction"),
    *one_sided("Get_accumulate", "sends receives", f"{DATA} {RESULT} {TARGET} reduction"),
    Family("Fetch_and_op", "operation", "_ _ data.type target _ _ window", "sends receives",
           constants="data.count=1"),
    Family("Compare_and_swap", "operation", "_ _ _ data.type target _ window", "sends receives",
           constants="data.count=1"),
    Family("Win_fence", "operation", "_ window", "collective blocks"),
    Family("Win_start Win_post", "operation", "_ _ window", "blocks"),
    Family("Win_lock", "operation", "_ target _ window", "blocks"),
    Family("Win_lock_all", "operation", "_ window", "blocks"),
    Family("Win_unlock Win_flush Win_flush_local", "operation", "target window", "blocks"),
    Family("Win_complete Win_wait Win_unlock_all Win_flush_all Win_flush_local_all", "operation",
           "window", "blocks"),
    Family("Win_test", "operation", "window flag", "polls"),
]


def file_access(verb: str, direction: str) -> Iterator[Family]:
    for suffix, offset in (("", ""), ("_at", "_"), ("_shared", ""), ("_all", ""), ("_at_all", "_"),
                           ("_ordered", "")):
        together = suffix.endswith(("all", "ordered"))
        traits = f"{direction} collective" if together else direction
        roles = f"file {offset} {DATA}"
        name = f"File_{verb}{suffix}"
        yield Family(name, "operation", f"{roles} _", f"{traits} blocks", large=True)
        if suffix != "_ordered":
            yield Family(f"File_i{verb}{suffix}", "operation", f"{roles} request", traits, "io",
                         large=True)
        if together:
            yield Family(f"{name}_begin", "operation", roles, f"{traits} blocks", large=True)
            yield Family(f"{name}_end", "operation", "file _ _", "blocks")


TOGETHER = "collective blocks"

FILES = [
    *file_access("read", "receives"),
    *file_access("write", "sends"),
    Family("File_sync", "operation", "file", TOGETHER),
    Family("File_set_size File_preallocate File_set_atomicity File_set_info", "operation",
           "file _", TOGETHER),
    Family("File_seek_shared", "operation", "file _ _", TOGETHER),
    Family("File_set_view", "operation", "file _ _ _ _ _", TOGETHER),
]


def derived(names: str, origin: str, roles: str, traits: str = TOGETHER, kind: str = "",
            large: bool = False) -> Family:
    return Family(names, "derive", roles, traits, kind, f"origin=Origin::{origin}", large)


OBJECTS = [
    derived("Comm_dup", "copy", "parent communicator"),
    derived("Comm_dup_with_info", "copy", "parent _ communicator"),
    derived("Comm_idup", "copy", "parent communicator request", "collective", "collective"),
    derived("Comm_idup_with_info", "copy", "parent _ communicator request", "collective",
            "collective"),
    derived("Comm_create Cart_sub Intercomm_merge", "part", "parent _ communicator"),
    derived("Comm_split", "part", "parent _ _ communicator"),
    derived("Comm_split_type", "part", "parent _ _ _ communicator"),
    derived("Cart_create Graph_create", "part", "parent _ _ _ _ communicator"),
    derived("Dist_graph_create", "part", "parent _ _ _ _ _ _ _ communicator"),
    derived("Dist_graph_create_adjacent", "part", "parent _ _ _ _ _ _ _ _ communicator"),
    derived("Comm_create_group", "group", "parent _ tag communicator", "blocks"),
    derived("Comm_create_from_group", "group", "_ label _ _ communicator", "blocks"),
    derived("Intercomm_create_from_groups", "group", "_ _ _ _ label _ _ communicator", "blocks"),
    derived("Intercomm_create", "bridge", "parent _ _ _ _ communicator"),
    derived("Comm_accept Comm_connect", "bridge", "_ _ _ parent communicator"),
    derived("Comm_spawn", "bridge", "_ _ _ _ _ parent communicator _"),
    derived("Comm_spawn_multiple", "bridge", "_ _ _ _ _ _ parent communicator _"),
    derived("Comm_join", "bridge", "_ communicator", "blocks"),
    derived("Win_create", "copy", "_ _ _ _ parent window", large=True),
    derived("Win_allocate Win_allocate_shared", "copy", "_ _ _ parent _ window", large=True),
    derived("Win_create_dynamic", "copy", "_ parent window"),
    derived("File_open", "copy", "parent label _ _ file"),
    # Both libraries let one rank free a communicator long before another.
    Family("Comm_free", "release", "communicator", "blocks"),
    Family("Comm_disconnect", "release", "communicator", TOGETHER),
    Family("Win_free", "release", "window", TOGETHER),
    Family("File_close", "release", "file", TOGETHER),
    Family("Comm_set_name", "name_object", "communicator name"),
    Family("Win_set_name", "name_object", "window name"),
    Family("Type_commit", "learn_datatype", "made"),
    Family("Type_dup", "learn_datatype", "_ made"),
    # These may return a handle that the program holds already, with one more reference.
    Family("Type_get_contents", "reference_datatypes", "whole _ _ _ _ _ parts"),
    Family("Type_get_contents_c", "reference_datatypes", "whole _ _ _ _ _ _ _ parts"),
    Family("File_get_view", "reference_datatypes", "_ _ made second _"),
    Family("Type_set_name", "learn_datatype", "named _"),
    Family("Type_free", "free_datatype", "made"),
]

# These are wrapped from the first call on; the rest only while MPI is initialised.
LIFECYCLE = [
    Family("Init", "initialize", "_ _"),
    Family("Init_thread", "initialize", "_ _ _ _"),
    Family("Session_init", "initialize", "_ _ session"),
    Family("Finalize", "finalize", "", "blocks"),
    Family("Session_finalize", "finalize", "session", "blocks"),
]

CONTROL = [
    Family("Abort", "abort_job", "_ code"),
    Family("Pcontrol", "control_profile", "code"),
]

FAMILIES: List[Family] = [*POINT_TO_POINT, *REQUESTS, *COLLECTIVES, *WINDOWS, *FILES, *OBJECTS,
                          *LIFECYCLE, *CONTROL]

# The struct that each handler takes its arguments in.
ARGUMENTS = {
    "Message": "message partitioned exchange probe matched_receive",
    "Requests": "complete_all complete_any complete_some start free_request cancel",
    "Inquiry": "inspect ask_complete make_ready ask_arrived mark_complete",
    "Collective": "collective",
    "Operation": "operation",
    "Derivation": "derive release",
    "Naming": "name_object",
    "TypeChange": "learn_datatype reference_datatypes free_datatype",
    "Lifecycle": "initialize finalize abort_job control_profile",
}

# These get a second wrapper, for the usual call alone.
HOT = set("Isend Irecv Send Recv Wait Test Waitall Testall Waitany Testany Waitsome Testsome "
          "Start Startall".split())


def names_of(family: Family) -> Iterator[str]:
    for name in family.names.split():
        full = f"MPI{name}" if name.startswith("X_") else f"MPI_{name}"
        yield full
        if family.large:
            yield f"{full}_c"
