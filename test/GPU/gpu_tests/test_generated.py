"""Every generated layer and function against its reference."""

import functools

import torch

from heddle._tensors import get_dtype

from .generated import FUNCTION_SEEDS, SEEDS, draw, draw_function
from .generated.program import Argument
from .support import GpuTest, load

GUARD_BYTES = 4096


def draw_values(argument: Argument) -> torch.Tensor:
    if argument.value is not None:
        return torch.tensor(float(argument.value), dtype=torch.float64, device="cuda")
    values = torch.randint(-4, 5, argument.shape or (), device="cuda").double()
    return values if argument.element.startswith("i") else values / 2


def store(argument: Argument, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The array, and the bytes of its buffer. All bits are set around it: NaN, or -1."""
    dtype, shape = get_dtype(argument.element), values.shape
    span = 1 + sum(max(n - 1, 0) * step for n, step in zip(shape, argument.strides, strict=True))
    size = (argument.offset + span) * dtype.itemsize + 2 * GUARD_BYTES
    buffer = torch.full((size,), 255, dtype=torch.uint8, device="cuda")
    first = GUARD_BYTES // dtype.itemsize + argument.offset
    return buffer.view(dtype).as_strided(shape, argument.strides, first).copy_(values), buffer


class Generated(GpuTest):
    def run_layer(self, seed: int) -> None:
        program = draw(seed)
        values = [draw_values(argument) for argument in program.arguments]
        passed, arrays = [], []
        for argument, value in zip(program.arguments, values, strict=True):
            if argument.shape is None:
                passed.append(int(value) if argument.element.startswith("i") else float(value))
                continue
            array, buffer = store(argument, value)
            passed.append(array)
            arrays.append((argument, value, array, buffer))

        found = load(f"generated_{seed}").layer(*passed)
        if program.memrefs:
            found = tuple(array for argument, _, array, _ in arrays if argument.written)
        found = found if isinstance(found, tuple) else (found,)
        for result, tensor in zip(program.results, found, strict=True):
            approximate = program.approximate and result is program.results[-1]
            torch.testing.assert_close(
                tensor.double(),
                result.compute(values),
                rtol=3 * torch.finfo(tensor.dtype).eps if approximate else 0,
                atol=1e-7 if approximate else 0,
                equal_nan=True,
            )
        for argument, value, array, buffer in arrays:
            if argument.written:
                array.copy_(value)
            self.assertTrue(torch.equal(buffer, store(argument, value)[1]), "wrote elsewhere")


class GeneratedFunctions(GpuTest):
    def run_function(self, seed: int) -> None:
        script = draw_function(seed)
        values, passed, buffers = [], [], []
        for argument in script.arguments:
            values.append(torch.randint(-4, 5, argument.shape or (), device="cuda").double())
            array, buffer = (argument.value, None)
            if argument.shape:
                array, buffer = store(argument, values[-1])
            passed.append(array)
            buffers.append(buffer)

        found = load(f"function_{seed}").layer(*passed)
        expected = script.evaluate(values)
        found = found if isinstance(found, tuple) else [found][: len(expected)]
        for tensor, result in zip(found, expected, strict=True):
            self.assertFalse(result.isnan().any())
            self.assert_same(tensor.double(), result)
        for argument, value, array, buffer in zip(
            script.arguments, values, passed, buffers, strict=True
        ):
            if argument.shape:
                self.assert_same(array.double(), value)
                # Zeros of either sign are right.
                array.copy_(value)
                self.assertTrue(torch.equal(buffer, store(argument, value)[1]), "wrote elsewhere")


for each in FUNCTION_SEEDS:
    test = functools.partialmethod(GeneratedFunctions.run_function, each)
    setattr(GeneratedFunctions, f"test_{each}", test)
for each in SEEDS:
    setattr(Generated, f"test_{each}", functools.partialmethod(Generated.run_layer, each))
