"""Checks and times the packed rows against cuBLAS."""

from __future__ import annotations

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

import torch

import heddle
from heddle._problem import Gemm
from heddle._tensors import get_dtype

from .suite import read_rows
from .timing import Contender, measure

LIBRARIES = Path(__file__).with_name("lib")
ROTATED_BYTES = 200e6
TOLERANCES = {"bf16": 3e-3, "f16": 5e-4, "f32": 1e-5}


class Row:
    """Enough sets of operands that the L2 cache holds none when its turn comes again."""

    def __init__(self, gemm: Gemm) -> None:
        self.gemm = gemm
        dtype = get_dtype(gemm.type)
        input_bytes = (gemm.m + gemm.n) * gemm.k * dtype.itemsize
        self.sets = [
            [torch.randn(gemm.stored_shape(i), dtype=dtype, device="cuda") for i in range(3)]
            for _ in range(math.ceil(ROTATED_BYTES / input_bytes))
        ]
        a, b = self._factors(0)
        self.reference = a.double() @ b.double()

    def _factors(self, index: int) -> list[Any]:
        stored = self.sets[index]
        return [stored[i].T if self.gemm.is_transposed(i) else stored[i] for i in range(2)]

    def cublas(self, index: int) -> None:
        torch.mm(*self._factors(index), out=self.sets[index][2])

    def compiled(self, library: Path) -> Contender:
        function = heddle.load(library).gemm
        return lambda index: function(*self.sets[index][:2], out=self.sets[index][2])

    def is_right(self, contender: Contender) -> bool:
        result = self.sets[0][2].fill_(math.nan)
        contender(0)
        error = (result.double() - self.reference).norm() / self.reference.norm()
        return bool(error < TOLERANCES[self.gemm.type])


def run_row(name: str, gemm: Gemm, libraries: dict[str, str]) -> bool:
    row = Row(gemm)
    ours = {schedule: row.compiled(LIBRARIES / file) for schedule, file in libraries.items()}
    right = {schedule: row.is_right(contender) for schedule, contender in ours.items()}
    times = measure({"cuBLAS": row.cublas, **ours}, len(row.sets))
    for schedule in ours:
        seconds, peer = times[schedule], times["cuBLAS"]
        rate = 2 * gemm.m * gemm.n * gemm.k / seconds / 1e12
        note = schedule if right[schedule] else f"WRONG {schedule}"
        print(
            f"{name:16} {seconds * 1e6:9.1f} {peer * 1e6:9.1f} {peer / seconds:6.3f} "
            f"{rate:7.0f} {note}",
            flush=True,
        )
    return all(right.values())


def main() -> int:
    rows = read_rows()
    index = json.loads((LIBRARIES / "index.json").read_text())
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help="the rows to run (default: all)")
    names = parser.parse_args().rows
    if unknown := [name for name in names if name not in index]:
        parser.error(f"no row {unknown[0]} is packed; there are {', '.join(index)}")
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a GPU")

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{'row':16} {'Heddle us':>9} {'cuBLAS us':>9} {'ratio':>6} {'TFLOP/s':>7}")
    right = [run_row(name, gemm, index[name]) for name in names or index if (gemm := rows[name])]
    if not names:
        print("not taken:", ", ".join(name for name, gemm in rows.items() if not gemm))
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
