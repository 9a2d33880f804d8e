"""Guarded arrays, and the comparison with float64."""

import math
import os
import tempfile
import unittest

import torch

import heddle

from . import LIBRARIES

GUARD_ELEMENTS = 4096
NORM_TOLERANCES = {torch.bfloat16: 3e-3, torch.float16: 5e-4, torch.float32: 1e-5}


def load(name: str) -> heddle.Library:
    return heddle.load(LIBRARIES / f"{name}.so")


def load_unused(name: str) -> heddle.Library:
    """A copy of a library that has not loaded its kernels yet."""
    with tempfile.NamedTemporaryFile() as copy:
        copy.write((LIBRARIES / f"{name}.so").read_bytes() + os.urandom(16))
        copy.flush()
        return heddle.load(copy.name)


def randn(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(shape, dtype=dtype, device="cuda")


class Guarded:
    """A matrix of NaNs with NaNs around it and between its rows.

    A stray read spoils the result, and a stray write shows in the guards.
    """

    def __init__(self, shape: tuple[int, int], dtype: torch.dtype, padding: int = 0) -> None:
        rows, columns = shape
        size = rows * (columns + padding)
        self._whole = torch.full((size + 2 * GUARD_ELEMENTS,), math.nan, dtype=dtype, device="cuda")
        padded = self._whole[GUARD_ELEMENTS : GUARD_ELEMENTS + size].view(rows, columns + padding)
        self.tensor = padded[:, :columns]
        self._guards = (
            self._whole[:GUARD_ELEMENTS],
            self._whole[-GUARD_ELEMENTS:],
            padded[:, columns:],
        )

    def is_intact(self) -> bool:
        return all(bool(guard.isnan().all()) for guard in self._guards)


class GpuTest(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def assert_same(self, found: torch.Tensor, expected: torch.Tensor) -> None:
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)

    def assert_close(self, found: torch.Tensor, expected: torch.Tensor) -> None:
        """Checks the norm, and each element to within its rounding and that of the f32 sums."""
        self.assertEqual(found.shape, expected.shape)
        if expected.numel() == 0:
            return
        error = (found.double() - expected).abs()
        rounding = torch.finfo(found.dtype).eps / 2
        allowed = rounding * expected.abs() + 5e-5 * expected.square().mean().sqrt()
        wrong = ~(error <= allowed)
        if wrong.any():
            self.fail(f"{int(wrong.sum())} wrong elements, first at {wrong.nonzero()[0].tolist()}")
        # The rounding of a few elements need not average out.
        if expected.numel() >= 64:
            self.assertLessEqual(error.norm(), NORM_TOLERANCES[found.dtype] * expected.norm())
