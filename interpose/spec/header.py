"""Reads the declarations of one MPI's mpi.h, after the preprocessor."""

import re
import subprocess
from dataclasses import dataclass
from typing import Dict, List, Sequence

SOURCE = "#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"


@dataclass(frozen=True)
class Header:
    routines: Dict[str, List[str]]  # MPI_X to its parameters' types, where PMPI_X is declared
    datatypes: List[str]  # the predefined ones
    objects: List[str]  # Open MPI's handles are the addresses of these
    error_classes: List[str]


def type_of(parameter: str) -> str:
    """`const int counts[]` is `const int*`. A parameter may have no name."""
    if re.search(r"\]\s*\[3\]", parameter):
        return "Ranges"
    declarator = re.sub(r"\[.*", "", parameter).strip()
    words = re.findall(r"\w+|\*", declarator)
    if len([word for word in words if word != "const"]) > 1 and words[-1] != "*":
        words.pop()
    return " ".join(words) + "*" * ("[" in parameter)


def read(compiler: Sequence[str]) -> Header:
    def preprocess(option: str) -> str:
        return subprocess.run([*compiler, "-E", option, "-x", "c", "-"], input=SOURCE, text=True,
                              stdout=subprocess.PIPE, check=True).stdout

    text = re.sub(r'"(\\.|[^"\\])*"', '""', preprocess("-P"))
    routines = {
        name: [type_of(parameter) for parameter in parameters.split(",")
               if parameter.strip() not in ("void", "...")]
        for name, parameters in re.findall(r"\bP(MPIX?_\w+)\s*\(([^()]*)\)", text)
    }
    macros = preprocess("-dM")
    datatypes = re.findall(r"^#define (MPI_\w+) (?:OMPI_PREDEFINED_GLOBAL)?[( ]+MPI_Datatype\b",
                           macros, re.MULTILINE)
    # Macros, or in the standard ABI members of an enum.
    error_classes = set(re.findall(r"\bMPIX?_ERR_\w+", macros + text)) - {"MPI_ERR_LASTCODE"}
    objects = re.findall(r"extern struct ompi_predefined_\w+ (\w+)", text)
    return Header(routines, sorted(set(datatypes) - {"MPI_DATATYPE_NULL"}), sorted(set(objects)),
                  sorted(error_classes))
