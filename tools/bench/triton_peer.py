"""A persistent Triton GEMM that loads and stores with TMA."""

from __future__ import annotations

import functools
from typing import Any

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

from heddle._timing import Contender

from .operands import Operands

#: M and N of a tile, stages and warps.
CONFIGS = ((128, 256, 3, 8), (128, 128, 4, 8), (64, 128, 6, 4), (64, 64, 8, 4))
DEPTH = 64


@triton.jit
def _kernel(
    a: tl.tensor,
    w: tl.tensor,
    out: tl.tensor,
    down: tl.int32,
    across: tl.int32,
    steps: tl.int32,
    height: tl.constexpr,
    width: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    for tile in tl.range(tl.program_id(0), down * across, tl.num_programs(0), flatten=True):
        top = tile // (8 * across) * 8
        rows = tl.minimum(down - top, 8)
        row = (top + tile % (8 * across) % rows) * height
        column = tile % (8 * across) // rows * width
        sums = tl.zeros((height, width), tl.float32)
        for step in range(steps):
            sums = tl.dot(a.load([row, step * depth]), w.load([column, step * depth]).T, sums)
        out.store([row, column], sums.to(tl.bfloat16))


def _run(sets: list[list[Any]], config: tuple[int, int, int, int], index: int) -> None:
    height, width, stages, warps = config
    a, w, out = sets[index]
    down, across = triton.cdiv(len(a), height), triton.cdiv(len(w), width)
    blocks = min(down * across, torch.cuda.get_device_properties().multi_processor_count)
    _kernel[(blocks,)](
        TensorDescriptor.from_tensor(a, [height, DEPTH]),
        TensorDescriptor.from_tensor(w, [width, DEPTH]),
        TensorDescriptor.from_tensor(out, [height, width]),
        *(down, across, triton.cdiv(a.shape[1], DEPTH), height, width, DEPTH),
        num_stages=stages,
        num_warps=warps,
    )


def get_peers(operands: Operands) -> dict[str, Contender]:
    """One contender for each tile shape, if the row is a plain aligned bf16 `nt` product."""
    layer, arrays = operands.layer, operands.sets[0]
    plain = (layer.type, layer.layout, layer.batch, len(arrays)) == ("bf16", "nt", 1, 3)
    if not plain or any(array.shape[-1] % 8 for array in arrays):
        return {}
    return {
        f"Triton {config[0]}x{config[1]}": functools.partial(_run, operands.sets, config)
        for config in CONFIGS
    }
