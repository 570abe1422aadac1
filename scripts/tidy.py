"""Runs clang-tidy once on each source file. Usage: tidy.py BUILD FILE...

clang-tidy alone would check a back end's file once for each MPI, and has no command for the
programs that tests compile as they run. So this writes a database with one command per file.

Nearly all the time goes into library headers, so the files of one folder and target are read as
one translation unit. Those that a complaint names are then read alone, which tells a real
warning from a clash between two files' private names.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY = ("-fno-gnu-unique", "-mtls-dialect", "-flto", "-fno-fat-lto-objects", "-fno-ipa-")


def built_commands(build: Path) -> dict[Path, list[str]]:
    """The first command that the build has for each file."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = [word for word in shlex.split(entry["command"]) if not word.startswith(GCC_ONLY)]
        commands.setdefault(Path(entry["file"]).resolve(), words)
    return commands


def test_program_command(build: Path, source: Path) -> list[str]:
    """Like the command in tests/support/job.py, on the MPI with the most routines."""
    compiler = ["c++", "-std=c++20"] if source.suffix == ".cpp" else ["cc"]
    mpi_flags = (build / "test_program_flags.txt").read_text().splitlines()
    return [*compiler, *mpi_flags, f"-I{ROOT}/include", f"-I{ROOT}", "-c", str(source)]


def batches(sources: list[Path], built: dict[Path, list[str]]) -> list[list[Path]]:
    """Groups the files that differ in nothing but their names; the largest group first."""
    groups: dict[object, list[Path]] = {}
    for source in sources:
        if source in built and source.suffix == ".cpp":
            flags = built[source][:built[source].index("-o")]
            groups.setdefault((source.parent, *flags), []).append(source)
        else:
            groups[source] = [source]
    return sorted(groups.values(), key=lambda group: (group[0].suffix == ".c", -len(group)))


def is_clean(database: Path, batch: list[Path]) -> bool:
    if not batch:
        return True
    extra = ["-Wno-unknown-warning-option", *(f"-include{source}" for source in batch[:-1])]
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, *(f"--extra-arg={word}" for word in extra),
         batch[-1]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode == 0:
        return True
    if len(batch) == 1:
        print(result.stdout, end="", flush=True)
        return False
    errors = [line for line in result.stdout.splitlines() if ": error: " in line]
    named = [source for source in batch if any(f"{source}:" in line for line in errors)] or batch
    rest = [source for source in batch if source not in named]
    return all([*(is_clean(database, [source]) for source in named), is_clean(database, rest)])


def main() -> int:
    build, *files = (Path(word).resolve() for word in sys.argv[1:])
    if not (build / "compile_commands.json").exists():
        sys.exit(f"{build} holds no build: run scripts/test first")
    built = built_commands(build)
    sources = [file for file in files if file.suffix in (".c", ".cpp")]
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps([
        {"directory": str(build), "file": str(source),
         "arguments": built.get(source) or test_program_command(build, source)}
        for source in sources]))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda batch: is_clean(database, batch), batches(sources, built)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
