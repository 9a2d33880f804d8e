"""Runs the compiler on many sources at once."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ._tools import find_compiler, get_environment


@dataclass(frozen=True)
class Job:
    source: str
    output: Path
    options: Sequence[str] = ()

    def run(self) -> subprocess.CompletedProcess[str]:
        command = [find_compiler(), "-", "-o", str(self.output), "--header", os.devnull]
        return subprocess.run(
            [*command, *self.options],
            input=self.source,
            capture_output=True,
            text=True,
            env=get_environment(),
        )


def compile_all(jobs: Iterable[Job]) -> list[subprocess.CompletedProcess[str]]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(Job.run, jobs))
