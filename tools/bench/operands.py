"""A row's arrays, its reference, and its PyTorch peers."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

import heddle
from heddle._tensors import get_dtype
from heddle._timing import Contender, count_sets, draw

from .suite import Row

TOLERANCES = {"bf16": 3e-3, "f16": 5e-4, "f32": 1e-5, "i32": 0}
TF32_TOLERANCE = 1.5e-3


class Operands:
    def __init__(self, row: Row) -> None:
        self.row, self.layer = row, row.layer
        self.tf32 = "--allow-tf32" in row.options
        self.sets = [self._draw()]
        input_bytes = sum(array.nbytes for array in self.sets[0][:-1])
        self.sets += [self._draw() for _ in range(count_sets(input_bytes) - 1)]
        self.reference = self.compute(*(array.double() for array in self.sets[0][:-1]))

    def _draw(self) -> list[Any]:
        return [
            draw([size or 0 for size in self.layer.get_shape(axes)], get_dtype(type_))
            for axes, type_ in self.layer.arrays.values()
        ]

    def get_factors(self, *stored: Any) -> list[Any]:
        return [x.mT if way == "t" else x for x, way in zip(stored, self.layer.layout, strict=True)]

    def compute(self, a: Any, w: Any, *rest: Any) -> Any:
        """The layer as a PyTorch user writes it."""
        layer, more = self.layer, iter(rest)
        gate = torch.matmul(*self.get_factors(a, next(more))) if layer.gated else None
        factors = self.get_factors(a, w)
        x = torch.addmm(next(more), *factors) if layer.bias else torch.matmul(*factors)
        x = getattr(functional, layer.activation)(x) if layer.activation else x
        x = x if gate is None else x * gate
        return x + next(more) if layer.residual else x

    def get_peers(self) -> dict[str, Contender]:
        torch.backends.cuda.matmul.allow_tf32 = self.tf32
        if len(self.sets[0]) > 3:
            compiled = torch.compile(self.compute, dynamic=False)
            return {
                "cuBLAS": lambda index: self.compute(*self.sets[index][:-1]),
                "torch.compile": lambda index: compiled(*self.sets[index][:-1]),
            }
        one = torch.ones((), device="cuda")
        fast = "--fp8-fast-accumulate" in self.row.options

        def cublas(index: int) -> None:
            *stored, out = self.sets[index]
            a, b = self.get_factors(*stored)
            if self.layer.type == "i8":
                torch._int_mm(a, b, out=out)
            elif self.layer.type == "f8E4M3FN":
                torch._scaled_mm(a, b, one, one, out_dtype=out.dtype, use_fast_accum=fast, out=out)
            else:
                torch.matmul(a, b, out=out)

        return {"cuBLAS": cublas}

    def load(self, library: Path) -> Contender:
        function = heddle.load(library).layer
        return lambda index: function(*self.sets[index][:-1], out=self.sets[index][-1])

    def is_right(self, contender: Contender) -> bool:
        """Checks the result against float64, and that a second run gives the same bits."""
        result = self.sets[0][-1]
        runs = []
        for _ in range(2):
            result.fill_(math.nan if result.is_floating_point() else -1)
            contender(0)
            runs.append(result.clone())
        tolerance = TF32_TOLERANCE if self.tf32 else TOLERANCES[self.layer.result_type]
        error = (result.double() - self.reference).norm()
        return bool(error <= tolerance * self.reference.norm() and torch.equal(*runs))
