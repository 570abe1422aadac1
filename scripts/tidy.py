"""Runs clang-tidy once on each source file. Usage: tidy.py BUILD FILE...

clang-tidy alone would check a back end's files once for each MPI, and has no command for the
programs that tests compile as they run. So this writes a database with one command per file, or
per folder where the build compiles a folder as one file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY = ("-fno-gnu-unique", "-mtls-dialect", "-flto", "-fno-fat-lto-objects", "-fno-ipa-",
            "-mmemset-strategy")

Unit = tuple[Path, tuple[str, ...]]  # what is compiled, and the command


def built_units(build: Path) -> dict[Path, Unit]:
    """The first unit that the build has each file in."""
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        words = (word for word in shlex.split(entry["command"]) if not word.startswith(GCC_ONLY))
        unit = (file, tuple(words))
        unity = file.parent.name == "Unity"
        for member in re.findall(r'#include "(.*)"', file.read_text()) if unity else [file]:
            units.setdefault(Path(member).resolve(), unit)
    return units


def test_program_unit(build: Path, source: Path) -> Unit:
    """Like the command in tests/support/job.py, on the MPI with the most routines."""
    compiler = ["c++", "-std=c++20"] if source.suffix == ".cpp" else ["cc"]
    mpi_flags = (build / "test_program_flags.txt").read_text().splitlines()
    return source, (*compiler, *mpi_flags, f"-I{ROOT}/include", f"-I{ROOT}", "-c", str(source))


def is_clean(database: Path, file: Path) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, f"--config-file={ROOT}/.clang-tidy",
         "--extra-arg=-Wno-unknown-warning-option", file],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build, *files = (Path(word).resolve() for word in sys.argv[1:])
    if not (build / "compile_commands.json").exists():
        sys.exit(f"{build} holds no build: run scripts/test first")
    built = built_units(build)
    units = dict(built.get(file) or test_program_unit(build, file)
                 for file in files if file.suffix in (".c", ".cpp"))
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps([
        {"directory": str(build), "file": str(file), "arguments": command}
        for file, command in units.items()]))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: is_clean(database, file), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
