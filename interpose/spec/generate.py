"""Writes the sources that follow from the table of routines.

    generate.py table FOLDER                          what needs no mpi.h
    generate.py back-end FOLDER COMPILER [FLAG ...]   the sources of one back end
"""

import sys
from pathlib import Path
from typing import Dict, Iterable, List

import header
import parameters
import table
from table import Routine

TABLE = table.read()


def member(name: str) -> str:
    """In `real` and `calls`: MPI_Isend is Isend, and MPIX_Comm_iagree is X_Comm_iagree."""
    return name[len("MPI"):].lstrip("_")


def lines(each: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in each)


def bits(namespace: str, names: Iterable[str]) -> str:
    return " | ".join(f"{namespace}::{name}" for name in sorted(names)) or "0"


def row(number: int, routine: Routine) -> str:
    kind = f"MPIREQ_KIND_{routine.creates.upper()}" if routine.creates else "0"
    return (f'{{"{routine.name}", {kind}, {bits("trait", routine.traits - table.FORMS)}, {number}, '
            f'Action::{routine.action}, "{routine.base}"}},')


def call_struct(number: int, routine: Routine, types: List[str]) -> str:
    fields = "".join(f" std::decay_t<{c_type}> {each.name};"
                     for each, c_type in zip(routine.parameters, types))
    return (f"struct {member(routine.name)} {{{fields}\n"
            f"  static constexpr const Routine& routine = format::routines[{number}];\n"
            f"  static constexpr auto entry = &Library::{member(routine.name)};\n"
            f"{parameters.members(routine, types)}}};")


def wrappers(routine: Routine, types: List[str]) -> str:
    """The event goes to the handler with a function that calls MPI."""
    name = routine.name
    values = [f"p{position}" for position in range(len(types))]
    declared = ", ".join(f"{c_type} {value}" for c_type, value in zip(types, values))
    passed = ", ".join(values)
    fill, to_mpi, own_statuses = "", [], ""
    for each, value in zip(routine.parameters, values):
        to_mpi.append(value)
        if each.members in (("status",), ("statuses",)) and routine.event != "Operation":
            requests = ", p0, p1" * (each.role == "statuses")
            own_statuses = f"  const OwnStatuses own({value}{requests});\n"
        if each.members == ("handles",):  # MPI may be given other handles than the program's.
            by_value = each.role == "request" and not each.direction
            value = f"const_cast<MPI_Request*>({'&' * by_value}{value})"
            to_mpi[-1] = "*" * by_value + "handles"
        fill += "".join(f" MPIREQ_FILL({place}, {value});" for place in each.members)
        if each.role == "buffer" and each.members:
            side = each.members[0].split(".")[0]
            fill += f" MPIREQ_FILL({side}.when, {bits('when', each.when)});"
    start = (f"  using Call = calls::{member(name)};\n"
             f"  const auto event = filled<{routine.event}>([&]([[maybe_unused]] auto& to) {{"
             f"{fill} }});\n"
             f"  const auto forward = [=]({'MPI_Request* handles' * (routine.event == 'Requests')})"
             f" {{ return real.{member(name)}({', '.join(to_mpi)}); }};\n")

    if "hot" not in routine.traits:
        return f"""
int wrap_{name}({declared}) {{
{own_statuses}{start}  const Caller caller = MPIREQ_CALLER;
  return with_subscribers(Call{{{passed}}}, caller, [&] {{
    return {routine.handler}(Call::routine, caller, event, forward);
  }});
}}
"""
    checked = f"""  return checked_if_new(Call{{{passed}}}, call, event, [&] {{
    return {routine.handler}(Call::routine, call, event, forward);
  }});"""
    return f"""
[[gnu::flatten]] int wrap_{name}({declared}) {{
{own_statuses}{start}  GeneralCall call{{{{MPIREQ_CALLER, nullptr}}}};
{checked}
}}
[[gnu::flatten, gnu::noinline]] int slow_{name}({declared}, track::SlowCall call) {{
{start}{checked}
}}
[[gnu::flatten, gnu::hot]] int fast_{name}({declared}) {{
{start}  const Caller caller = MPIREQ_CALLER;
  const track::FastCallContext context = track::fast_context(Call::routine, caller);
  if (unlikely(!context.stats) || !context.spares_timing(Call::routine) ||
      !takes_fast_path(Call::routine, context, event)) [[unlikely]] {{
    return keeping_frame(slow_{name}({passed}, {{caller, context.stats}}));
  }}
  return {routine.handler}(Call::routine, context, event, forward);
}}
"""


def binding(routine: Routine) -> str:
    general = f"&wrap_{routine.name}"
    hot = f"&fast_{routine.name}" if "hot" in routine.traits else general
    return f"bind<calls::{member(routine.name)}>({f'{general}, {hot}' if routine.event else ''}),"


def back_end(mpi: header.Header) -> Dict[str, str]:
    present = [routine for routine in TABLE if routine.name in mpi.routines]
    faults = [text for each in present for text in table.misfits(each, mpi.routines[each.name])]
    if faults:
        sys.exit("routines.txt disagrees with this mpi.h:\n" + lines(faults))
    # A newer MPI still builds. A request that passes through one of these would mislead the checks.
    unknown = [name for name in mpi.routines.keys() - {routine.name for routine in TABLE}
               if any("MPI_Request" in c_type for c_type in mpi.routines[name])]
    marks = "".join("y" if routine.name in mpi.routines else "n"
                    for routine in TABLE if "essential" in routine.traits)
    return {
        "library_features.hpp":
            f"#define MPIREQ_HAS_SESSIONS {int('MPI_Session_init' in mpi.routines)}\n",
        "library_contents.inc": lines([
            *(f"ROUTINE({member(name)}, P{name})" for name in mpi.routines),
            *(f"OBJECT({name})" for name in mpi.objects),
            *(f"DATATYPE({name})" for name in mpi.datatypes),
            "#undef ROUTINE", "#undef OBJECT", "#undef DATATYPE"]),
        "error_classes.inc": lines(f'{{{name}, "{name}"}},' for name in mpi.error_classes),
        "calls.inc": lines(
            call_struct(number, routine, mpi.routines[routine.name])
            if routine.name in mpi.routines else f"struct {member(routine.name)};"
            for number, routine in enumerate(TABLE)),
        "wrappers.cpp": f"""#include "interpose/mpi/wrappers.hpp"

// An ELF note, which the linker puts at the start of the file.
asm(".pushsection .note.mpireq.wrapped, \\"a\\", %note; .balign 4; .long 7, 2f - 1f, 2;"
    ".asciz \\"mpireq\\"; .balign 4; 1: .ascii \\"" MPIREQ_WRAPPED_MARK "{marks}\\"; 2: .balign 4;"
    ".popsection");

namespace mpireq::mpi {{
namespace {{
static_assert({len(TABLE)} <= track::StackMemory::most_routines);
{"".join(wrappers(routine, mpi.routines[routine.name]) for routine in present if routine.event)}
const Binding table[] = {{
{lines(map(binding, present))}}};
const char* const others[] = {{{"".join(f'"P{name}", ' for name in sorted(unknown))}nullptr}};
}}  // namespace

const std::span<const Binding> bindings = table;
const std::span<const char* const> unknown_routines(others, {len(unknown)});
}}  // namespace mpireq::mpi
"""}


def main(arguments: List[str]) -> None:
    if len(arguments) < 2 or arguments[0] not in ("table", "back-end"):
        sys.exit(__doc__)
    files = back_end(header.read(arguments[2:])) if arguments[0] == "back-end" else {
        "routine_table.inc": lines(row(*numbered) for numbered in enumerate(TABLE)),
        "exported_routines.inc": lines(
            f"ROUTINE({routine.name}, {routine.need})" for routine in TABLE)}
    for name, text in files.items():
        path = Path(arguments[1], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = f"// Generated by interpose/spec/generate.py.\n{text}"
        if not path.exists() or path.read_text() != text:  # or all would be compiled again
            path.write_text(text)


if __name__ == "__main__":
    main(sys.argv[1:])
