"""Reads routines.txt, and holds it to a header's types."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Dict, FrozenSet, Iterator, List, Tuple

INTEGER = r"(int|MPI_(Count|Aint|Offset|Fint)|MPI_T_cb_safety)"

# Each role, with the C types that a parameter may have in it, less const.
ROLES = {
    "buffer": r"void\*",  # not significant with a count of 0
    "count": INTEGER,  # 0 or more
    "destination": "int",  # a rank, or MPI_PROC_NULL
    "source": "int",  # the same, or MPI_ANY_SOURCE
    "root": "int", "rank": "int", "tag": "int", "keyval": "int", "number": INTEGER,
    "counts": rf"{INTEGER}\*", "displacements": rf"{INTEGER}\*", "ranks": r"int\*",
    "numbers": r"int\*|Ranges",
    "communicator": "MPI_Comm", "window": "MPI_Win", "file": "MPI_File", "group": "MPI_Group",
    "datatype": "MPI_Datatype", "op": "MPI_Op", "info": "MPI_Info", "errhandler": "MPI_Errhandler",
    "session": "MPI_Session", "message": "MPI_Message", "request": "MPIO?_Request",
    "datatypes": r"MPI_Datatype\*", "requests": r"MPI_Request\*", "infos": r"MPI_Info\*",
    "status": r"MPI_Status\*", "statuses": r"MPI_Status\*", "string": r"char\*",
    "callback": r"\w+_function\w*\*?",
    "result": r".*\*",  # a number or a text that the routine writes
    "pointer": r".*\*",  # that MPI only keeps or passes on; it may be null
    "other": r"MPI(X|_T)_\w+",  # a handle of an extension
}
HANDLES = "communicator window file datatype group op info errhandler session message".split()
# A parameter with one of these roles is a result if the routine only writes it.
PLAIN_DATA = set("count destination source root rank tag number counts displacements ranks numbers "
                 "string pointer".split())

# When a parameter is significant.
CONDITIONS = {
    "root": "at the root",
    "leader": "at the local leader",
    "member": "but not in the root's group of an intercommunicator",
    "not_first": "but not on rank 0",
    "not_in_place": "unless the first of them is MPI_IN_PLACE",
    "not_no_op": "unless the operation is MPI_NO_OP",
}

# The attributes that are no trait of report/format/routines.hpp.
#   large      it has a _c form
#   requested  it has a form with R in front, which creates a request
#   hot        it gets a second wrapper, for the usual call alone
FORMS = {"large", "requested", "hot"}


@dataclass(frozen=True)
class Parameter:
    name: str
    direction: str  # "", ">" or "~"
    role: str
    members: Tuple[str, ...]  # of the event, which it fills where the event has them
    when: Tuple[str, ...]
    first: bool = False  # of those that its condition covers

    def fits(self, c_type: str) -> bool:
        by_address = r"\*?" if self.direction else ""
        return (("*" in c_type or not self.direction) and bool(
            re.fullmatch(f"({ROLES[self.role]}){by_address}", re.sub(r"const| ", "", c_type))))


@dataclass(frozen=True)
class Routine:
    name: str
    base: str  # its name without _c
    event: str  # empty for a local routine, as is the handler
    handler: str
    parameters: Tuple[Parameter, ...]
    traits: FrozenSet[str]
    creates: str  # the kind of request
    action: str

    @property
    def need(self) -> int:
        """Of a back end: 2 if the record depends on it, 1 if only checks do, else 0."""
        return 2 if "essential" in self.traits else int("anytime" not in self.traits)


Vocabulary = Dict[str, Tuple[str, Tuple[str, ...]]]  # a name's role and members


def parameter(word: str, when: str, roles: Vocabulary, first: bool = False) -> Parameter:
    direction = word[0] if word[0] in ">~" else ""
    name, _, like = word[len(direction):].partition(":")
    like = like or name
    known = [roles[sign + like][0] for sign in (direction, "", ">", "~") if sign + like in roles]
    if (not known and direction != ">") or not set(filter(None, when.split(","))) <= {*CONDITIONS}:
        raise ValueError(f"the parameter {word} has no role, or an unknown condition")
    role = "result" if direction == ">" and (not known or known[0] in PLAIN_DATA) else known[0]
    members = roles.get(direction + like, ("", ()))[1]
    return Parameter(name, direction, role, members, tuple(filter(None, when.split(","))), first)


def forms_of(routine: Routine, roles: Vocabulary) -> Iterator[Routine]:
    def form(name: str, creates: str, added: str) -> Routine:
        more = tuple(parameter(word, "", roles) for word in added.split())
        return replace(routine, name=name, base=name, creates=creates,
                       traits=routine.traits - {"hot"},
                       parameters=routine.parameters + more)

    stem = routine.name[len("MPI_"):]
    if routine.event == "Collective":
        routine = replace(routine, traits=routine.traits | {"collective"})
        yield replace(routine, traits=routine.traits | {"blocks"})
        yield form(f"MPI_I{stem.lower()}", "collective", ">request")
        for prefix in "MPI", "MPIX":
            yield form(f"{prefix}_{stem}_init", "persistent_collective", "info >request")
    else:
        yield routine
    if "requested" in routine.traits:
        yield form(f"MPI_R{stem.lower()}", "rma", ">request")


def routines_in(row: str, section: List[str], roles: Vocabulary) -> Iterator[Routine]:
    names, listed, attributes = re.split(r"[()]", row)
    parameters = tuple(parameter(word, when, roles, position == 0)
                       for group, when, alone in re.findall(r"\[(.*?)\](\S+)|(\S+)", listed)
                       for position, word in enumerate((group or alone).split()))
    values = dict(word.split("=") for word in attributes.split() if "=" in word)
    event, handler = section if len(section) == 2 else ("", "")
    used = {each.role for each in parameters}
    implied = {"essential": bool(event), "local": not event, "takes_requests": event == "Requests",
               "reduces": "op" in used, "has_arrays": "counts" in used}
    traits = frozenset([*(word for word in attributes.split() if "=" not in word),
                        *filter(implied.get, implied)])
    for word in names.split():
        name = f"MPI{word}" if word.startswith("X_") else f"MPI_{word}"
        for form in forms_of(Routine(name, name, event, handler, parameters, traits,
                                     values.get("creates", ""), values.get("action", "none")),
                             roles):
            yield form
            if "large" in traits:
                yield replace(form, name=f"{form.name}_c")


def read() -> List[Routine]:
    """The essential ones come first, and those that may be called at any time last."""
    text = re.sub(r"#.*", "", Path(__file__).with_name("routines.txt").read_text())
    roles: Vocabulary = {}
    routines: List[Routine] = []
    section: List[str] = []
    for row in filter(None, re.sub(r"\n +", " ", text).splitlines()):
        if row.startswith("["):
            words, shared = row[1:].split("]")
            section = words.split()
        elif section == ["roles"]:
            role, members, *names = row.split()
            both_sides = re.sub(r"data(\.\w+)", r"send\1,receive\1", members.strip("-"))
            roles.update(dict.fromkeys(names, (role, tuple(filter(None, both_sides.split(","))))))
        else:
            routines += routines_in(row + shared, section, roles)
    return sorted(routines, key=lambda routine: -routine.need)


def misfits(routine: Routine, types: List[str]) -> List[str]:
    if len(types) != len(routine.parameters):
        return [f"{routine.name} has {len(types)} parameters, not {len(routine.parameters)}"]
    return [f"{each.name} of {routine.name} is a {c_type}, which does not fit the role {each.role}"
            for each, c_type in zip(routine.parameters, types) if not each.fits(c_type)]
