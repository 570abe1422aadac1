"""Writes the parsers' tables and the man pages. Usage: generate_options.py BUILD"""

import json
import re
import sys
from pathlib import Path
from string import Template
from typing import Callable

from option_table import AROUND, LIBRARY, OPTIONS, RUN, VIEW, Option


def member(option: Option) -> str:
    return option.member or option.name.replace("-", "_")


def bounds(option: Option) -> str:
    return " from {} to {}".format(*option.range) if option.range else ""


def flags(option: Option) -> str:
    return f"-{option.letter}, " * bool(option.letter) + f"--{option.name}"


def cxx_member(option: Option) -> str:
    kind, name = option.type.cxx, member(option)
    most = [f"static constexpr {kind} most_{name} = {high};\n" for high in option.range[1:]]
    return "".join(most) + f"{kind} {name}{{{option.default}}};\n"


def library_row(option: Option) -> str:
    expected = option.type.library_expected or option.type.expected + bounds(option)
    arguments = ", ".join(["text", f"to.{member(option)}", *map(str, option.range)])
    return (f'{{"{option.variable}", {json.dumps(expected)},\n'
            f" [](auto text, auto& to) {{ return {option.type.cxx_parser}({arguments}); }}}},\n")


def viewer_call(option: Option) -> str:
    text = json.dumps(option.help.format(option.default))
    names = flags(option).replace(" ", "")
    call = f'add("{names}", "{option.type.placeholder}", options.{member(option)}, {text})'
    if option.range:
        call += f'->check(CLI::Range{option.range}.description(""))'
    if option.choices:
        words = re.sub(r"^(.*\|.*)$", r'{"\1"}', option.choices).replace("|", '", "')
        call += f"->transform(CLI::IsMember({words}, CLI::ignore_case))"
    return call + f'->excludes("{option.excludes}")' * bool(option.excludes) + ";\n"


def launcher_row(option: Option) -> str:
    words = "" if option.program == LIBRARY else flags(option).replace(",", "")
    heading = f"{flags(option)} {option.type.placeholder}".strip() if words else option.variable
    usage = f"  {heading if option.letter else '    ' + heading:25} "
    usage += option.help.format(option.default) + "\n"
    usage += f"{'':28}[{option.variable}]\n" if words and option.variable else ""
    texts = dict(name=option.name, variable=option.variable, placeholder=option.type.placeholder,
                 expected=option.type.expected, help=usage)
    pairs = "".join("{} => '{}', ".format(key, re.sub(r"['\\]", r"\\\g<0>", text))
                    for key, text in texts.items())
    return (f"{{ {pairs}flags => {words.split()}, range => {list(option.range)},\n"
            f"  read => \\&Options::{option.type.perl_parser} }},\n")


def manual_entry(option: Option) -> str:
    value = option.choices if "|" in option.choices else option.type.placeholder
    heading = rf"\fB{option.variable if option.program == LIBRARY else flags(option)}\fR"
    heading += rf" \fI{value}\fR" if value else ""
    heading += f" ({option.variable})" if option.variable and option.program != LIBRARY else ""
    text = option.help.format(option.default)
    lines = [".TP", heading, f"{text[0].upper()}{text[1:]}.", option.manual,
             f"{value} is{bounds(option)}." if option.range else "",
             "--help lists the choices." if option.choices.endswith(")") else ""]
    return "".join(f"{line}\n" for line in lines if line).replace("-", r"\-")


def each(write: Callable[[Option], str], *programs: str) -> str:
    """For users' options of these programs; with no program, for all that the library reads."""
    return "".join(write(option) for option in OPTIONS
                   if (option.program in programs and option.help if programs else option.variable))


def main() -> None:
    files = {
        "generated/options/library_members.inc": each(cxx_member),
        "generated/options/library_variables.inc": each(library_row),
        "generated/options/viewer_members.inc": each(cxx_member, VIEW),
        "generated/options/viewer_flags.inc": each(viewer_call, VIEW),
        "lib/mpireq/run/OptionTable.pm": f"[\n{each(launcher_row, RUN, AROUND, LIBRARY)}];\n",
    }
    sections = {name: each(manual_entry, name).strip() for name in (AROUND, VIEW)}
    for page in Path(__file__).resolve().parents[2].glob("docs/man/*.in"):
        files[f"share/man/man1/{page.stem}"] = Template(page.read_text()).substitute(
            sections, RUN=each(manual_entry, RUN, LIBRARY).strip())
    for name, text in files.items():
        path = Path(sys.argv[1], name)
        if not path.exists() or path.read_text() != text:  # or all that includes it is rebuilt
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


if __name__ == "__main__":
    main()
