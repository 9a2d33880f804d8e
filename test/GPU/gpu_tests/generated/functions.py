"""Draws a whole function: GEMMs, reductions, views, updates in place, loops and dynamic sizes.

All values are integers. Whatever may have grown is taken modulo a small number before the next op
reads it, so every sum is exact in any order.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

from .layers import BINARY
from .program import align, spell
from .script import Dim, Script, Value

BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
MODULUS = 9


def spell_maps(loops: str, operands: Sequence[str]) -> str:
    maps = [f"affine_map<({spell(loops)}) -> ({spell(axes)})>" for axes in operands]
    return f"indexing_maps = [{spell(maps)}]"


class Function:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(f"function {seed}")
        self.script = Script(memrefs=self.chance(0.4))
        self.script.options.append(f"--max-kernels={2 if seed % 16 == 0 else 1}")
        self.half = self.rng.choice(("f16", "bf16"))
        self.dynamic = self.rng.choice((0, 0, 0.5))
        self.aligned = self.chance(0.6)
        self.dims: list[Dim] = []
        #: The arrays that the next op may use.
        self.pool: list[Value] = []
        self.depth = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def draw_dims(self) -> None:
        """Each comes with an argument, which a dynamic size is read from."""
        for _ in range(3):
            size = 16 * self.rng.randint(1, 6) if self.aligned else self.rng.randint(1, 100)
            dim = Dim(size, "?" if self.chance(self.dynamic) else None)
            other = self.dims[-1] if self.dims else Dim(32 * self.rng.randint(1, 4))
            value = self.script.argument((dim, other), self.rng.choice((self.half, "f32")))
            self.dims.append(self.script.ask_size(value, 0) if dim.name else dim)
            self.pool.append(Value(value.name, (self.dims[-1], other), value.element, value.root))

    def pick(self, fits: Callable[[Value], bool] = lambda value: len(value.dims) > 1) -> Value:
        """Mostly a recent array."""
        choices = [value for value in self.pool if fits(value)]
        return self.rng.choice(choices[-2:] if self.chance(0.7) else choices)

    def find(self, dims: Sequence[Dim], element: str, apart: Sequence[Value] = ()) -> Value:
        """An array of this type that shares no memory with those, or else a new argument."""
        roots = {value.root for value in apart if self.script.memrefs}
        choices = [
            value
            for value in self.pool
            if (value.dims, value.element) == (tuple(dims), element) and value.root not in roots
        ]
        if choices and self.chance(0.8):
            return self.rng.choice(choices)
        self.pool.insert(0, self.script.argument(dims, element))
        return self.pool[0]

    def map(
        self, inputs: Sequence[Value], axes: Sequence[str], output: Value, body: str, compute: Any
    ) -> Value:
        """`body` takes %x0, %x1 and so on, and ends by defining %y."""
        loops = "ijk"[: len(output.dims)]
        kinds = spell(['"parallel"'] * len(loops))
        op = f"linalg.generic {{{spell_maps(loops, [*axes, loops])}, iterator_types = [{kinds}]}}"
        arguments = spell([f"%x{i}: {x.element}" for i, x in enumerate([*inputs, output])])
        region = f"{{\n  ^bb0({arguments}):\n  {body}\n  linalg.yield %y : {output.element}\n  }}"

        def aligned(*values: Any) -> Any:
            return compute(*(align(x, own, loops) for x, own in zip(values, axes, strict=False)))

        return self.script.apply(op, inputs, output, aligned, region)

    def cast(self, value: Value, element: str) -> Value:
        if value.element == element:
            return value
        if BITS[value.element] == BITS[element]:
            value = self.cast(value, "f32")
        op = "extf" if BITS[element] > BITS[value.element] else "truncf"
        body = f"%y = arith.{op} %x0 : {value.element} to {element}"
        output = self.script.empty(value.dims, element)
        return self.map([value], ["ijk"[: len(value.dims)]], output, body, lambda x: x)

    def choose_output(self, value: Value) -> Value:
        return value if self.chance(0.4) else self.script.empty(value.dims, value.element)

    def shrink(self, value: Value, in_place: bool = False) -> Value:
        body = f"""%whole = arith.fptosi %x0 : {value.element} to i32
  %modulus = arith.constant {MODULUS} : i32
  %rest = arith.remsi %whole, %modulus : i32
  %y = arith.sitofp %rest : i32 to {value.element}"""
        output = value if in_place else self.choose_output(value)
        axes = ["ijk"[: len(value.dims)]]
        return self.map([value], axes, output, body, lambda x: x.fmod(MODULUS))

    def combine(self, value: Value, output: Value) -> Value:
        loops = "ijk"[: len(value.dims)]
        axes = self.rng.choice((loops, loops, loops[::-1], self.rng.choice(loops)))
        dims = [value.dims[loops.index(axis)] for axis in axes]
        other = self.find(dims, value.element, apart=[output])
        op, _, _, compute = self.rng.choice(BINARY)
        body = f"%y = arith.{op} %x0, %x1 : {value.element}"
        return self.map([value, other], [loops, axes], output, body, compute)

    def draw_gemm(self) -> Value:
        script = self.script
        element = "f32" if self.chance(0.15) else self.half
        lhs = self.cast(self.pick(), element)
        batch = "b"[: len(lhs.dims) - 2]
        lhs_axes = batch + self.rng.choice(("mk", "mk", "km"))
        rhs_axes = self.rng.choice(("", batch)) + self.rng.choice(("kn", "nk"))
        dims = dict(zip(lhs_axes, lhs.dims, strict=True), n=self.rng.choice(self.dims))
        rhs = self.find([dims[axis] for axis in rhs_axes], element)
        shape = [dims[axis] for axis in batch + "mn"]
        adds = self.chance(0.3)
        sums = self.find(shape, "f32", apart=[lhs, rhs]) if adds else script.empty(shape, "f32")
        sums = sums if adds else script.fill(sums, self.rng.choice((0, 0, 0, 1)))

        def compute(x: Any, w: Any, initial: Any) -> Any:
            import torch

            return initial + torch.einsum(f"{lhs_axes},{rhs_axes}->{batch}mn", x, w)

        maps = spell_maps(batch + "mnk", [lhs_axes, rhs_axes, batch + "mn"])
        sums = script.apply(f"linalg.contract {maps}", [lhs, rhs], sums, compute)
        if adds:
            return self.shrink(sums, in_place=True)
        if self.chance(0.4):
            sums = self.combine(sums, self.choose_output(sums))
        if self.chance(0.3):
            return self.cast(self.shrink(sums), self.half)
        return self.shrink(self.cast(sums, self.half) if self.chance(0.5) else sums)

    def draw_elementwise(self) -> Value:
        value = self.pick(lambda _: True)
        if self.chance(0.3):
            return self.cast(value, self.rng.choice(list(BITS)))
        return self.shrink(self.combine(value, self.choose_output(value)), in_place=True)

    def draw_reduction(self) -> Value:
        value = self.cast(self.pick(), self.rng.choice(("f32", "f64")))
        dim = self.rng.randrange(len(value.dims))
        output = self.script.empty(value.dims[:dim] + value.dims[dim + 1 :], value.element)
        op, compute = self.rng.choice(
            (
                ("addf", lambda x, start: start + x.sum(dim)),
                ("maximumf", lambda x, start: start.maximum(x.amax(dim))),
            )
        )
        output = self.script.fill(output, -2)
        rest = f"dimensions = [{dim}]"
        return self.shrink(
            self.script.apply(f"linalg.reduce {{ arith.{op} }}", [value], output, compute, rest)
        )

    def transpose(self, value: Value, order: list[int]) -> Value:
        output = self.script.empty([value.dims[dim] for dim in order], value.element)
        return self.script.apply(
            "linalg.transpose",
            [value],
            output,
            lambda x, _: x.permute(order),
            f"permutation = {order}",
        )

    def draw_transpose(self) -> Value:
        value = self.pick()
        if self.script.memrefs and len(value.dims) == 2 and self.chance(0.5):
            return self.script.swap_view(value)
        return self.transpose(value, self.rng.sample(range(len(value.dims)), len(value.dims)))

    def draw_number(self, number: int, dynamic: bool) -> Dim:
        return Dim(number, self.script.index(number, at_run_time=True) if dynamic else None)

    def draw_window(self, value: Value) -> tuple[list[Dim], list[Dim]]:
        starts, dims = [Dim(0)] * len(value.dims), list(value.dims)
        dim = self.rng.randrange(len(dims))
        step = 16 if dims[dim].size >= 32 and self.aligned else 1
        size = step * self.rng.randint(1, dims[dim].size // step)
        start = step * self.rng.randint(0, (dims[dim].size - size) // step)
        starts[dim] = self.draw_number(start, self.chance(self.dynamic))
        dims[dim] = self.draw_number(size, self.chance(self.dynamic))
        return starts, dims

    def draw_slice(self) -> Value:
        value = self.pick()
        return self.script.slice(value, *self.draw_window(value))

    def draw_update(self) -> Value:
        script, whole = self.script, self.pick()
        if self.chance(0.3):
            whole = script.fill(script.empty(whole.dims, whole.element), self.rng.randint(0, 2))
            if self.chance(0.5):
                copy = script.empty(whole.dims, whole.element)
                self.pool.append(script.apply("linalg.copy", [whole], copy, lambda x, _: x))
        starts, dims = self.draw_window(whole)
        if self.chance(0.5):
            part = script.slice(whole, starts, dims)
            part = self.shrink(self.combine(part, part), in_place=True)
            return whole if script.memrefs else script.insert(part, whole, starts)
        return script.insert(self.find(dims, whole.element, apart=[whole]), whole, starts)

    def draw_reshape(self) -> Value:
        """Splits rows into a batch, or columns into heads, or undoes that."""
        value = self.pick(lambda value: len(value.dims) > 1 and not value.layout)
        dims, dim = list(value.dims), self.rng.randrange(2)
        if len(dims) == 3:
            merged = Dim(dims[dim].size * dims[dim + 1].size)
            if dims[dim].name or dims[dim + 1].name:
                merged = self.draw_number(merged.size, dynamic=True)
            return self.script.reshape(value, [*dims[:dim], merged, *dims[dim + 2 :]], dim)
        size, dynamic = dims[dim].size, bool(dims[dim].name)
        count = self.rng.choice([n for n in (2, 3, 4) if size % n == 0] or [1])
        parts = self.draw_number(count, dynamic), self.draw_number(size // count, dynamic)
        value = self.script.reshape(value, [*dims[:dim], *parts, *dims[dim + 1 :]], dim)
        return self.transpose(value, [1, 0, 2]) if dim == 1 else value

    def draw_loop(self) -> Value:
        script, outer = self.script, self.pool.copy()
        first = self.pick()
        alike = [self.find(first.dims, first.element) for _ in range(self.rng.randint(0, 2))]
        carried = [] if script.memrefs else [first, *alike]
        self.depth += 1
        with script.loop(self.rng.choice((0, 1, 2, 3, 3)), self.chance(0.7), carried):
            self.pool += carried or [first]
            self.draw_steps(self.rng.randint(1, 3))
            last = self.cast(self.pick(), first.element)
            if last.dims != first.dims:
                last = self.find(first.dims, first.element)
            if script.memrefs and last.root != first.root:
                script.apply("linalg.copy", [last], first, lambda x, _: x)
            choices = (last, last, last, first, *carried)
            carried[:] = [self.rng.choice(choices) for _ in carried]
        self.depth -= 1
        self.pool = outer + carried[:-1]
        return carried[-1] if carried else first

    def draw_steps(self, count: int) -> None:
        kinds = {
            self.draw_gemm: 5,
            self.draw_elementwise: 3,
            self.draw_reduction: 2,
            self.draw_transpose: 1,
            self.draw_slice: 1,
            self.draw_update: 2,
            self.draw_reshape: 2,
            self.draw_loop: (2, 1, 0)[self.depth],
        }
        for draw_step in self.rng.choices(list(kinds), list(kinds.values()), k=count):
            value = draw_step()
            self.pool.append(value)

    def draw(self) -> Script:
        script = self.script
        self.draw_dims()
        for _ in range(2):
            value = self.draw_gemm()
            self.pool.append(value)
            self.draw_steps(self.rng.randint(1, 3))
        for value in dict.fromkeys(self.pool):
            is_wanted = value.name not in script.read or self.chance(0.3)
            if not is_wanted or value.name.startswith("%arg"):
                continue
            if script.memrefs:
                target = script.argument(value.dims, value.element)
                script.apply("linalg.copy", [value], target, lambda x, _: x)
            else:
                script.results.append(value)
        return script


def draw_function(seed: int) -> Script:
    return Function(seed).draw()
