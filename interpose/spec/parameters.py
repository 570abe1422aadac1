"""What the checks need to know of a routine's parameters, as members of its struct in `calls`.

interpose/mpi/invocation.hpp says what each member is for.
"""

from functools import reduce
from typing import Container, Iterable, List

from table import HANDLES, Parameter, Routine

DIRECTIONS = {"": "in", ">": "out", "~": "inout"}
ARRAYS = {"counts", "displacements", "datatypes", "infos"}
RANKS = {"destination", "source", "rank"}
POINTERS = {"result", "status", "statuses", "string", "requests"}


def nearest(routine: Routine, positions: Iterable[int], roles: Container[str]) -> int:
    return next((at for at in positions if routine.parameters[at].role in roles), -1)


def type_of(routine: Routine, position: int) -> int:
    """Of a buffer: the position of its datatype."""
    later = range(position + 1, len(routine.parameters))
    is_buffer = routine.parameters[position].role == "buffer"
    return nearest(routine, later, {"datatype", "datatypes"}) if is_buffer else -1


def count_of(routine: Routine, position: int) -> int:
    """The count, or array of counts, that goes with a buffer, a datatype or an operation; or the
    length of an array."""
    role = routine.parameters[position].role
    earlier = range(position - 1, -1, -1)
    if role == "buffer":
        return count_of(routine, at) if (at := type_of(routine, position)) >= 0 else -1
    if role in ("datatype", "op") and routine.event:
        return nearest(routine, earlier, {"count", "counts"})
    counted = {*ARRAYS, "datatype", "op", "requests", "statuses"}
    if routine.event != "Collective" and role in counted:
        return nearest(routine, earlier, {"count"})
    return -1


def description(routine: Routine, position: int, c_type: str) -> str:
    each = routine.parameters[position]
    is_read = each.role in ARRAYS or (each.role in HANDLES and each.direction)
    first = next(at for at in range(position, -1, -1)
                 if routine.parameters[at].first or not routine.parameters[at].when)
    when = " | ".join(f"when::{name}" for name in each.when) or "0"
    width = f"sizeof(std::remove_pointer_t<{c_type}>)" if is_read else "0"
    return (f'{{"{each.name}", Role::{each.role}, Direction::{DIRECTIONS[each.direction]}, {when}, '
            f"{first}, {count_of(routine, position)}, {type_of(routine, position)}, {width}, "
            f"{str(bool(each.members)).lower()}}}")


def key_term(each: Parameter) -> str:
    """Equal for values that no check by role tells apart."""
    if each.role in HANDLES or each.role == "request":
        return f"!{each.name}" if each.direction else each.name * (each.role in HANDLES)
    if each.role in RANKS:
        return f"std::min({each.name}, 0)"
    if each.role in POINTERS | {"buffer"}:
        return f"pointer_class({each.name})"
    return {"count": f"sign_class({each.name})", "tag": f"tag_class({each.name})",
            "root": each.name, "keyval": "" if each.direction else each.name}.get(each.role, "")


def argument_class(routine: Routine) -> str:
    listed = routine.parameters
    if "lifecycle" in routine.traits or any(
            each.role in ARRAYS or (each.role in {*HANDLES, "keyval"} and each.direction == "~")
            for each in listed):
        return ""
    terms = [term for term in map(key_term, listed) if term]
    buffers = [each.name for each in listed if each.role == "buffer"]
    terms += [f"word({buffers[0]}) == word({other})" for other in buffers[1:]]
    ranks = [each.name for each in listed if each.role in RANKS]
    highest = reduce("std::max({}, {})".format, ranks, "-1")
    return f"mix({', '.join(f'word({term})' for term in ['1', *terms])}), {highest}"


def members(routine: Routine, types: List[str]) -> str:
    listed = routine.parameters
    described = ", ".join(description(routine, *each) for each in enumerate(types))
    words = ", ".join(f"word({each.name})" for each in listed)
    changes = any(each.role in HANDLES and each.direction for each in listed)
    return (f"  static constexpr std::array<Parameter, {len(listed)}> parameters"
            f"{{{{{described}}}}};\n"
            f"  static constexpr Signature signature"
            f"{{routine, parameters, {str(changes).lower()}}};\n"
            f"  std::array<std::uint64_t, {len(listed)}> words() const {{ return {{{words}}}; }}\n"
            f"  ArgumentClass argument_class() const {{ return {{{argument_class(routine)}}}; }}\n")
