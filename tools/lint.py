"""Checks formatting and runs the linters; `./dev lint` calls it inside the environment.

clang-tidy is slow, so a file that passed is not checked again until it, a header of the project
that it includes, its compiler flags or the configuration changes.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ["SYMBIO_CACHE"]) / "clang-tidy"
CLANG_TIDY = (
    "clang-tidy",
    "--quiet",
    f"-p={BUILD}",
    f"--extra-arg=-idirafter{sys.prefix}/include",  # The compiler finds these without being told.
    "--extra-arg=-Wno-unknown-warning-option",  # Some are GCC's own.
)


def files(*patterns: str) -> list[str]:
    folders = ("common", "deploy", "proto", "services", "tests", "tools")
    return sorted(
        str(path) for top in folders for kind in patterns for path in Path(top).rglob(kind)
    )


def scripts(interpreter: str) -> list[str]:
    """The executable files whose first line ends with `interpreter`."""
    paths = [Path(name) for name in (".ci/run", "dev", *files("*"))]
    runnable = [path for path in paths if path.is_file() and os.access(path, os.X_OK)]
    return [
        str(path) for path in runnable if path.read_text().partition("\n")[0].endswith(interpreter)
    ]


def passes(*command: str) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


@cache
def includes(file: Path) -> list[Path]:
    names = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
    places = (folder / name for name in names for folder in (ROOT, BUILD / "proto"))
    return [path for path in places if path.exists()]


def tidy(entry: dict[str, str]) -> bool:
    inputs = [Path(entry["file"]), ROOT / ".clang-tidy"]
    for file in inputs:  # The list grows.
        inputs += [header for header in includes(file) if header not in inputs]
    # The command names the environment, and so pins the libraries and clang-tidy itself.
    digest = hashlib.sha256(entry["command"].replace(str(ROOT), "").encode())
    for file in inputs:
        digest.update(file.read_bytes())
    stamp = PASSED / digest.hexdigest()
    if not stamp.exists() and passes(*CLANG_TIDY, entry["file"]):
        stamp.touch()
    return stamp.exists()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("--fix", action="store_true", help="reformat the files first")
    fix = parser.parse_args().fix
    os.chdir(ROOT)
    python = files("*.py") + scripts("python3")
    # The client is checked where the build joins it to its generated code.
    typed = [file for file in python if not file.startswith(("tests/", "tools/python/symbio/"))]
    results = [
        passes(
            "clang-format",
            *(["-i"] if fix else ["--dry-run", "-Werror"]),
            *files("*.cc", "*.h", "*.proto"),
        ),
        passes("ruff", "check", *(["--fix"] if fix else []), *python),
        passes("ruff", "format", *([] if fix else ["--diff"]), *python),
        passes("mypy", *typed, str(BUILD / "python" / "symbio")),
        passes("shellcheck", *scripts("sh")),
    ]
    PASSED.mkdir(exist_ok=True)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    own = [entry for entry in entries if not Path(entry["file"]).is_relative_to(BUILD)]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        results += pool.map(tidy, own)
    print("lint passed" if all(results) else "lint failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
