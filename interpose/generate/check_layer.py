"""Writes the wrappers of the layer that --check puts between the tracker and MPI."""

from typing import Dict, List

import header
from routines import ARGUMENTS, Family

STRUCTS = ("Message", "Requests", "Inquiry", "Collective")
HANDLERS = {"finalize", "free_datatype",
            *(name for struct in STRUCTS for name in ARGUMENTS[struct].split())}
CONVERSIONS = ("MPI_Request_c2f", "MPI_Request_toint")


def is_layered(family: Family) -> bool:
    return (family.handler in HANDLERS or bool(family.kind) or "data.buffer" in family.roles
            or (family.handler == "operation" and family.names.startswith("Win_")))


def wrapper(name: str, member: str, family: Family, types: List[str], start: str) -> str:
    """`start` declares `routine` and `arguments`."""
    passed = [f"arguments.{role}" if role in ("handle", "handles") else f"p{position}"
              for position, role in enumerate(family.roles.split())]
    status = "".join(f"  call.status = unless_ignored(p{position});\n"
                     for position, type in enumerate(types)
                     if type.replace(" ", "") == "MPI_Status*")
    declarations = ", ".join(f"{type} p{position}" for position, type in enumerate(types))
    return f"""
int check_{name}({declarations}) {{
{start}  Call call(routine);
{status}  return check_mode::{family.handler}(
      call, arguments, [&] {{ return library.{member}({", ".join(passed)}); }});
}}
"""


def unseen_handles(mpi: header.Header, table: Dict[str, Family]) -> List[str]:
    """The routines that would be given a token, and would not know it."""
    return [name for name, types in mpi.routines.items()
            if name not in table and name not in CONVERSIONS
            and any("MPI_Request" in type for type in types)]
