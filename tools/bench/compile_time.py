"""Measures what it takes heddle-compile to turn one GEMM, and many, into a cubin."""

from __future__ import annotations

import resource
import statistics
import tempfile
import time
from pathlib import Path

from heddle._jobs import Job
from heddle._problem import Gemm

RUNS = 11


def measure(source: str, runs: int) -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            start = time.perf_counter()
            Job(source, Path(folder) / "gemm.cubin").run().check_returncode()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def write_module(count: int) -> str:
    """Different GEMMs, with the same ten kinds in every ten."""
    gemms = (Gemm(256 * (1 + i % 10), 4096, 512 + 64 * i) for i in range(count))
    return "".join(gemm.to_mlir().replace("@gemm", f"@gemm{i}") for i, gemm in enumerate(gemms))


def main() -> None:
    seconds = measure(Gemm(4096, 4096, 4096).to_mlir(), RUNS)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"one GEMM: {seconds:.2f} s (median of {RUNS}), {megabytes:.0f} MB at most")
    few, many = (measure(write_module(count), 3) for count in (10, 100))
    print(f"10 GEMMs: {few:.1f} s; 100 GEMMs: {many:.1f} s, {many / few:.1f} times as long")


if __name__ == "__main__":
    main()
