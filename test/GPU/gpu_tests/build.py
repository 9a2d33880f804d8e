"""Compiles every GPU test's library. Arguments go to heddle-compile.

This is also the sweep through ptxas: any message, a spill included, fails it.
"""

import subprocess
import sys

from heddle._problem import Job, compile_all
from heddle.demo import SOURCE as DEMO

from . import INPUTS, LIBRARIES
from .cases import CASES


def read_words(source: str, mark: str) -> list[str]:
    return source.partition(f"// {mark}:")[2].partition("\n")[0].split()


def list_jobs(options: list[str]) -> list[Job]:
    jobs = [
        Job(
            case.gemm.to_mlir(),
            LIBRARIES / f"{case.name}.so",
            ["--schedule", case.schedule, *case.options, *options],
        )
        for case in CASES
    ]
    for path in (*sorted(INPUTS.glob("*.mlir")), DEMO):
        source = path.read_text()
        own = read_words(source, "Options")
        if passes := read_words(source, "Passes"):
            source = subprocess.check_output(["heddle-opt", path, *passes], text=True)
        jobs.append(Job(source, LIBRARIES / f"{path.stem}.so", [*own, *options]))
    return jobs


def main() -> int:
    LIBRARIES.mkdir(exist_ok=True)
    jobs = list_jobs(sys.argv[1:])
    failed = 0
    for job, result in zip(jobs, compile_all(jobs), strict=True):
        if result.returncode != 0 or result.stderr:
            print(f"{job.output.stem} ({' '.join(job.options)}): {result.stderr}")
            failed += 1
    print(f"compiled {len(jobs) - failed} of {len(jobs)} test libraries cleanly")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
