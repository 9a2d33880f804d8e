"""Runs clang-tidy on those of the files that the build compiles, unless they have passed before.

A pass is remembered by the contents of all that it depends on: the file and its headers, the
compile command, the checks and the version of clang-tidy.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@functools.cache
def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def list_inputs(entry: dict[str, str]) -> list[Path]:
    command = [*shlex.split(entry["command"]), "-M", "-MF", "-", "-MT", "target", "-w"]
    # With -M, the compiler would empty the object file.
    command[command.index("-o") + 1] = "-"
    rule = subprocess.check_output(command, cwd=entry["directory"], text=True)
    names = shlex.split(rule.replace("\\\n", " "))[1:]
    return [Path(entry["directory"], name) for name in names]


@dataclass(frozen=True)
class Tidy:
    command: list[str]
    cache: Path

    def get_key(self, entry: dict[str, str]) -> str:
        parts = [
            self.command,
            entry,
            subprocess.check_output([*self.command, "--version"], text=True),
            subprocess.check_output([*self.command, "--dump-config", entry["file"]], text=True),
            [hash_file(path) for path in list_inputs(entry)],
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def check(self, entry: dict[str, str]) -> str:
        passed = self.cache / self.get_key(entry)
        if passed.exists():
            return "unchanged"
        result = subprocess.run([*self.command, entry["file"]], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout, result.stderr, sep="", flush=True)
            return "failed"
        passed.touch()
        return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", default="clang-tidy")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    database = json.loads((options.build / "compile_commands.json").read_text())
    by_file = {Path(entry["file"]).resolve(): entry for entry in database}
    entries = [by_file[file] for file in map(Path.resolve, options.files) if file in by_file]
    options.cache.mkdir(parents=True, exist_ok=True)
    command = [options.clang_tidy, "-p", str(options.build), "--quiet", "--warnings-as-errors=*"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(Tidy(command, options.cache).check, entries))
    print(", ".join(f"{outcomes.count(name)} {name}" for name in ("unchanged", "passed", "failed")))
    return 1 if "failed" in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
