"""Grouped GEMMs, as separate products and as one stacked op, and building their libraries."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from heddle._jobs import Job

_MAPS = ", ".join(f"affine_map<(m, n, k) -> ({axes})>" for axes in ("m, k", "n, k", "m, n"))


def write_separate(sizes: Sequence[tuple[int | str, int | str, int | str]]) -> str:
    """@layer(A, W, D, A, W, D, ...) for products of these M, N and K, which may be "?"."""
    arguments, lines = [], ["%zero = arith.constant 0.0 : bf16"]
    for i, (m, n, k) in enumerate(sizes):
        a, w, d = (f"memref<{x}x{y}xbf16>" for x, y in ((m, k), (n, k), (m, n)))
        arguments.append(f"%a{i}: {a}, %w{i}: {w}, %d{i}: {d}")
        lines += [
            f"linalg.fill ins(%zero : bf16) outs(%d{i} : {d})",
            f"linalg.matmul indexing_maps = [{_MAPS}]",
            f"    ins(%a{i}, %w{i} : {a}, {w}) outs(%d{i} : {d})",
        ]
    body = "".join(f"  {line}\n" for line in lines)
    return f"func.func @layer({', '.join(arguments)}) {{\n{body}  return\n}}\n"


def write_stacked(groups: int | str, rows: int | str, n: int, k: int) -> str:
    """@layer(X, W, ends, Y), where W is G x N x K in memory."""
    x, y, ends = f"memref<{rows}x{k}xbf16>", f"memref<{rows}x{n}xbf16>", f"memref<{groups}xi32>"
    w = f"memref<{groups}x{k}x{n}xbf16, strided<[{n * k}, 1, {k}]>>"
    return f"""func.func @layer(%x: {x}, %w: {w}, %ends: {ends}, %y: {y}) {{
  heddle.grouped_gemm %x, %w : {x}, {w} ends(%ends : {ends}) outs(%y : {y}) {{
  ^bb0(%sum: f32):
    %narrow = arith.truncf %sum : f32 to bf16
    heddle.yield %narrow : bf16
  }}
  return
}}
"""


@dataclass(frozen=True)
class Experts:
    count: int
    least: int
    most: int
    #: Both N and K.
    size: int

    @property
    def heights(self) -> list[int]:
        rng = random.Random(self.count)
        return [8 * rng.randint(self.least // 8, self.most // 8) for _ in range(self.count)]


ROWS = {"groups-64": Experts(64, 8, 256, 1024), "groups-8": Experts(8, 512, 2048, 4096)}


def list_jobs(folder: Path) -> Iterator[Job]:
    for name, row in ROWS.items():
        separate = write_separate([(m, row.size, row.size) for m in row.heights])
        stacked = write_stacked(row.count, sum(row.heights), row.size, row.size)
        yield Job(separate, folder / f"{name}.separate.so")
        yield Job(separate, folder / f"{name}.copied.so", ["--copy-tables"])
        yield Job(stacked, folder / f"{name}.stacked.so")
