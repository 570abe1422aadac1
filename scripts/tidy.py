"""Runs clang-tidy once on each source file. Usage: tidy.py BUILD FILE...

clang-tidy alone would check a back end's file once for each MPI, and has no command for the
programs that tests compile as they run. So this writes a database with one command per file.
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


def is_clean(database: Path, source: Path) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, "--extra-arg=-Wno-unknown-warning-option",
         "--extra-arg=-Wno-ignored-optimization-argument", source],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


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

    # The quick C files go last, so that no core waits for one slow file at the end.
    sources.sort(key=lambda source: source.suffix == ".c")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: is_clean(database, source), sources))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
