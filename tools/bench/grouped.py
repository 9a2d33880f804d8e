"""Checks and times the grouped GEMMs of groups.py."""

from __future__ import annotations

import functools
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

from heddle._library import EntryPoint, open_library
from heddle._timing import Contender, count_sets, draw, measure

from .groups import ROWS, Experts
from .operands import TOLERANCES

LIBRARIES = Path(__file__).with_name("lib")


def measure_end_to_end(call: Callable[[], object]) -> float:
    """From the start of one call on an idle GPU until its result is there."""
    times = []
    for _ in range(201):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_row(name: str, row: Experts) -> bool:
    heights, size = row.heights, row.size
    shapes = (sum(heights), size), (row.count, size, size), (sum(heights), size)
    count = count_sets(2 * (sum(heights) + row.count * size) * size)
    sets = [[draw(shape, torch.bfloat16) for shape in shapes] for _ in range(count)]
    groups = [list(zip(x.split(heights), w, y.split(heights), strict=True)) for x, w, y in sets]
    ends = torch.tensor(heights, device="cuda").cumsum(0).int()
    separate = [[array.data_ptr() for group in each for array in group] for each in groups]
    stacked = [[array.data_ptr() for array in (x, w, ends, y)] for x, w, y in sets]

    def call(entry: EntryPoint, pointers: list[list[int]], index: int) -> None:
        entry(*pointers[index], torch.cuda.current_stream().cuda_stream)

    def loop(index: int) -> None:
        for x, w, y in groups[index]:
            torch.mm(x, w.T, out=y)

    ours: dict[str, Contender] = {}
    right = True
    reference = torch.cat([x.double() @ w.double().T for x, w, _ in groups[0]])
    for path in sorted(LIBRARIES.glob(f"{name}.*.so")):
        way = path.stem.partition(".")[2]
        pointers = stacked if way.startswith("stacked") else separate
        ours[way] = functools.partial(call, open_library(path)["layer"], pointers)
        result = sets[0][2].fill_(math.nan)
        ours[way](0)
        if not (result - reference).norm() < TOLERANCES["bf16"] * reference.norm():
            print(f"{name} {way}: WRONG")
            right = False

    copied = ours.pop("copied")
    peers: dict[str, Contender] = {
        "torch._grouped_mm": lambda i: torch._grouped_mm(sets[i][0], sets[i][1].mT, ends),
        "cuBLAS loop": loop,
    }
    times = measure(peers | ours, count)
    best = min(times[peer] for peer in peers)
    for way, seconds in times.items():
        print(f"{name:10} {way:18} {seconds * 1e6:7.1f} us {best / seconds:6.3f}")
    for way, contender in (("by value", ours["separate"]), ("copied first", copied)):
        seconds = measure_end_to_end(functools.partial(contender, 0))
        print(f"{name:10} end to end, with the tensor maps {way}: {seconds * 1e6:.1f} us")
    return right


if __name__ == "__main__":
    results = [run_row(name, row) for name, row in ROWS.items()]
    sys.exit(0 if all(results) else 1)
