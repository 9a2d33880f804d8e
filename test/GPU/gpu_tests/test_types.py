"""Every type that an epilogue can read or yield, by every store path and family."""

import functools
from dataclasses import replace

import torch

from heddle._tensors import get_dtype

from .support import GpuTest, load
from .type_cases import KERNELS, TYPES, K, Layout, list_functions

GUARD_BYTE = 0x55


def make_array(layout: Layout, dtype: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    """The array, and the bytes of its buffer."""
    buffer = torch.full((2**15 * dtype.itemsize,), GUARD_BYTE, dtype=torch.uint8, device="cuda")
    shape = layout.rows, layout.columns
    return buffer.view(dtype).as_strided(shape, layout.strides, 1024), buffer


def convert(values: torch.Tensor, element: str) -> torch.Tensor:
    """Integers wrap, and those below a byte are stored without their sign."""
    if element in ("i1", "i4"):
        values = values.long() & (2 ** int(element[1:]) - 1)
    return (values.long() if element.startswith("i") else values).to(get_dtype(element))


class Types(GpuTest):
    def run_function(self, element: str, name: str, kernel: str, layout: Layout) -> None:
        factor, dtype = get_dtype(KERNELS[kernel][0]), get_dtype(element)
        a, b = (torch.randint(-2, 3, (n, K), device="cuda") for n in (layout.rows, layout.columns))
        sums = a.double() @ b.double().T
        # The inputs of 8 bytes have bits in both halves.
        scale = 2**33 + 1 if dtype.itemsize == 8 else 1
        given = convert(torch.randint(-9, 10, sums.shape, device="cuda").double() * scale, element)
        own = convert(sums if element.startswith("i") else 2 * sums, element)
        (x, _), (y, buffer), (expected, wanted) = (make_array(layout, dtype) for _ in range(3))
        x.copy_(given)
        expected.copy_(torch.where(sums > 0, own.double(), given.double()))

        load(f"type_{element}")[name](a.to(factor), b.to(factor).T, x, y)
        self.assert_same(y.double(), expected.double())
        self.assertTrue(torch.equal(buffer, wanted), "wrote elsewhere")

    def run_type(self, element: str) -> None:
        for name, kernel, layout in list_functions():
            with self.subTest(name):
                self.run_function(element, name, kernel, layout)
                if layout.dynamic:
                    self.run_function(element, name, kernel, replace(layout, strides=(115, 1)))


for each in TYPES:
    setattr(Types, f"test_{each}", functools.partialmethod(Types.run_type, each))
