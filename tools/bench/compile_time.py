"""Measures the time and memory that heddle-compile takes to turn one GEMM into a cubin."""

from __future__ import annotations

import resource
import statistics
import tempfile
import time
from pathlib import Path

from heddle._problem import Gemm, Job

RUNS = 11


def main() -> None:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Gemm(4096, 4096, 4096).to_mlir(), Path(folder) / "gemm.cubin")
        for _ in range(RUNS):
            start = time.perf_counter()
            job.run().check_returncode()
            times.append(time.perf_counter() - start)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"{statistics.median(times):.2f} s (median of {RUNS}), {megabytes:.0f} MB at most")


if __name__ == "__main__":
    main()
