"""Shortened math against the IR's own steps: on every 16-bit number, and all over f32."""

import functools

import torch

from heddle._tensors import get_dtype

from .activation_cases import COLUMNS, FORMULAS, ROWS, list_steps
from .support import GpuTest, load

OPS = {"addf": torch.add, "mulf": torch.mul, "divf": torch.div, "negf": torch.neg}
LIBRARIES = ("activations", "activations_sm_75")


def evaluate(name: str, x: torch.Tensor) -> torch.Tensor:
    """Each step in float64, and rounded to the type of `x`."""
    values = {"x": x}
    for number, (op, *operands) in enumerate(list_steps(name)):
        wide = [values[y] if y in values else torch.full_like(x, float(y)) for y in operands]
        function = OPS.get(op) or getattr(torch, op)
        values[f"s{number}"] = function(*(y.double() for y in wide)).to(x.dtype)
    return values[f"s{number}"]


def run(library: str, name: str, x: torch.Tensor, element: str, result: str) -> torch.Tensor:
    factor = torch.float32 if library.endswith("sm_75") else torch.float16
    zeros = torch.zeros(ROWS, 16, dtype=factor, device="cuda")
    y = torch.empty(ROWS, COLUMNS, dtype=get_dtype(result), device="cuda")
    function = load(library)[f"{name}_{element}_{result}"]
    function(zeros, zeros[:COLUMNS].view(16, COLUMNS), x.view(ROWS, COLUMNS), y)
    return y.flatten()


def list_f32() -> list[torch.Tensor]:
    """Numbers of every size, and many where activations bend or overflow."""
    count = ROWS * COLUMNS
    every = torch.arange(-(2**15), 2**15, device="cuda").int() << 16
    noisy = every | torch.randint(2**16, (count,), device="cuda").int()
    edge = torch.tensor(88.72284, device="cuda").view(torch.int32) + (every >> 16)
    ranges = [torch.linspace(-end, end, count, device="cuda") for end in (8, 110)]
    return [bits.view(torch.float32) for bits in (every, noisy, edge, edge | -(2**31))] + ranges


class Activations(GpuTest):
    def run_halves(self, name: str) -> None:
        bits = torch.arange(-(2**15), 2**15, device="cuda").short()
        for library in LIBRARIES:
            for element in ("bf16", "f16"):
                x = bits.view(get_dtype(element))
                found, expected = run(library, name, x, element, element), evaluate(name, x)
                differ = (found.view(torch.int16) != expected.view(torch.int16)) & ~(
                    found.isnan() & expected.isnan()
                )
                with self.subTest(library=library, element=element):
                    # Only in f16 does a function come within its error of a tie.
                    is_exact = element == "bf16" or not {"erf", "tanh", "exp"} & {
                        step[0] for step in list_steps(name)
                    }
                    self.assertLessEqual(int(differ.sum()), 0 if is_exact else 32)
                    slack = 2**-10 * (expected[differ].abs() + x[differ].abs().clamp(max=1))
                    self.assertTrue(((found - expected)[differ].abs() <= 2 * slack).all())

    def run_singles(self, name: str) -> None:
        for x in list_f32():
            # Further down, the last bit of erf decides whether there is a quotient at all.
            x = x.clamp(min=-3.5) if name == "over_erf" else x
            found, expected = run(LIBRARIES[0], name, x, "f32", "bf16"), evaluate(name, x)
            rounded = expected.bfloat16()
            self.assert_same(found[~rounded.isfinite()], rounded[~rounded.isfinite()])
            # A sum of 1 and erf or tanh is off by 1e-6 at most, and else only roundings are.
            slack = 2**-134 + (2**-8 + 2e-5) * expected.double().abs()
            if name.startswith("gelu"):
                slack += 1e-6 * x.double().abs().clamp(max=10)
            if name == "over_erf":
                slack += 1.2e-7 * expected.double().square()
            wrong = ~((found.double() - expected).abs() <= slack) & rounded.isfinite()
            self.assertFalse(wrong.any(), f"at {x[wrong][:4]}: {found[wrong][:4]}")

    def test_square_roots_are_correctly_rounded(self) -> None:
        for x in list_f32():
            self.assert_same(run(LIBRARIES[0], "root", x, "f32", "f32"), evaluate("root", x))


for each in FORMULAS:
    setattr(
        Activations, f"test_halves_{each}", functools.partialmethod(Activations.run_halves, each)
    )
    setattr(Activations, f"test_f32_{each}", functools.partialmethod(Activations.run_singles, each))
