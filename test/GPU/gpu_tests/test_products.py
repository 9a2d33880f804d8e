"""Every case of cases.py against float64."""

from collections.abc import Callable

import torch

from heddle._tensors import get_dtype

from .cases import CASES, Case
from .support import GpuTest, Guarded, load

START = 1.5
ROWS_AT_ONCE = 8192


class Products(GpuTest):
    def run_case(self, case: Case) -> None:
        gemm = case.gemm
        arrays: list[Guarded] = []

        def make(operand: int, type_: str) -> torch.Tensor:
            arrays.append(Guarded(gemm.stored_shape(operand), get_dtype(type_), gemm.padding))
            return arrays[-1].tensor

        def logical(operand: int, stored: torch.Tensor) -> torch.Tensor:
            return stored.T if gemm.is_transposed(operand) else stored

        a, b = (make(operand, gemm.type).normal_() for operand in range(2))
        arguments = [a, b, START] if gemm.initial == "scalar" else [a, b]
        outputs = []
        if gemm.initial == "array":
            arguments.append(make(2, "f32").normal_())
            initial = logical(2, arguments[-1].clone())
            outputs += arguments[-1:] if gemm.memrefs else []
        if gemm.narrow or not outputs:
            outputs.append(make(2, gemm.result_type))
            arguments += outputs[-1:] if gemm.memrefs else []

        load(case.name).gemm(*arguments, out=None if gemm.memrefs else outputs)
        torch.cuda.synchronize()

        for first in range(0, gemm.m, ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            expected = logical(0, a)[rows].double() @ logical(1, b).double()
            if gemm.initial != "zero":
                expected += initial[rows] if gemm.initial == "array" else START
            for output in outputs:
                self.assert_close(logical(2, output)[rows], expected)
        self.assertTrue(all(array.is_intact() for array in arrays), "wrote outside an array")
        if gemm.initial == "array" and not gemm.memrefs:
            self.assertTrue(torch.equal(logical(2, arguments[2]), initial), "wrote to an input")


def make_test(case: Case) -> Callable[[Products], None]:
    return lambda self: self.run_case(case)


for each in CASES:
    setattr(Products, f"test_{each.name}", make_test(each))
