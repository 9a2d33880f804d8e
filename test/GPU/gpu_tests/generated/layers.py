"""Draws a layer. Its inputs are small multiples of a half, so every sum is exact."""

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .program import Array, Program, align, round_to

# The types of both factors and of the sums, and the options that go with them.
TYPES = (
    *[("f16", "f16", "f32"), ("bf16", "bf16", "f32")] * 3,
    ("f16", "f16", "f16"),
    ("bf16", "bf16", "bf16"),
    ("f16", "bf16", "f32"),
    ("i8", "f16", "f32"),
    ("f32", "f32", "f32"),
    ("f32", "f32", "f32", "--allow-tf32"),
    ("f8E4M3FN", "f8E4M3FN", "f32"),
    ("f8E5M2", "f8E4M3FN", "f32", "--fp8-fast-accumulate"),
    *[("i8", "i8", "i32")] * 2,
)
# Each named op, with its axes: batch, M, N and K.
NAMED = {
    "matmul": ("mk", "kn", "mn"),
    "batch_matmul": ("bmk", "bkn", "bmn"),
    "batch_reduce_matmul": ("rmk", "rkn", "mn"),
    "matvec": ("mk", "k", "m"),
    "vecmat": ("k", "kn", "n"),
    "batch_matvec": ("bmk", "bk", "bm"),
    "quantized_matmul": ("mk", "kn", "mn"),
    "quantized_batch_matmul": ("bmk", "bkn", "bmn"),
}
# The scalar op for floats and for integers, the named op, and what it computes.
BINARY: tuple[tuple[str, str, str, Callable[[Any, Any], Any]], ...] = (
    ("addf", "addi", "add", lambda x, y: x + y),
    ("subf", "subi", "sub", lambda x, y: x - y),
    ("mulf", "muli", "mul", lambda x, y: x * y),
    ("maximumf", "maxsi", "max", lambda x, y: x.maximum(y)),
)


def get_cast(source: str, target: str) -> str:
    if source.startswith("i"):
        return "arith.extsi" if target.startswith("i") else "arith.sitofp"
    return "arith.extf" if target == "f32" else "arith.truncf"


class Layer:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.program = Program(memrefs=self.chance(0.3))
        self.lhs_type, self.rhs_type, self.sum_type, *options = self.rng.choice(TYPES)
        self.program.options += options
        self.aligned = self.chance(0.5)
        self.dynamic = self.rng.choice((0, 0, 0.5, 1))
        # Most get one kernel, which compiles sooner.
        self.program.options.append(f"--max-kernels={3 if seed % 8 == 0 else 1}")

    def draw_schedule(self, products: int) -> None:
        """Small problems would never get these by themselves."""
        fields = ("teams=2,consumers=1x1", "split=3", "swap=true" if products == 1 else "split=2")
        if self.chance(0.3) and (
            "f32" not in self.lhs_type or "--allow-tf32" in self.program.options
        ):
            self.program.options.append(f"--schedule={self.rng.choice(fields)}")

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def shuffle(self, axes: str) -> str:
        return "".join(self.rng.sample(axes, len(axes)))

    def draw_axis(self, is_main: bool) -> str:
        size = self.rng.randint(2, 4)
        if is_main:
            size = 16 * self.rng.randint(1, 20) if self.aligned else self.rng.randint(2, 300)
        if self.chance(0.06):
            size = self.rng.choice((0, 1, 1))
        return self.program.add_axis(size, self.chance(self.dynamic))

    def draw_argument(self, axes: str, element: str, written: bool = False) -> Array:
        if not self.program.memrefs or self.chance(0.5):
            return self.program.array(axes, element, written=written)
        order = self.rng.sample(range(len(axes)), len(axes))
        layout = order, self.rng.choice((0, 3, 16)), self.rng.choice((0, 0, 1, 2, 16, 17))
        return self.program.array(axes, element, layout, written)

    def draw_operand(self, axes: str, element: str) -> Array:
        """An argument, or what views make of one."""
        program, way = self.program, self.rng.random()
        empty = 0 in program.get_shape(axes)
        if way < 0.15 and len(axes) > 1:
            source = self.draw_operand(self.shuffle(axes), element)
            order = [source.axes.index(axis) for axis in axes]
            return program.apply(
                "linalg.transpose",
                [source],
                program.empty(axes, element),
                lambda v: source.compute(v).permute(order),
                f"permutation = {order}",
            )
        if way < 0.22 and len(axes) > 2:
            dim = min(range(len(axes)), key=lambda dim: program.sizes[axes[dim]])
            return self.broadcast(self.draw_operand(axes.replace(axes[dim], ""), element), axes)
        if way < 0.34 and len(axes) > 1 and not empty:
            dim = self.rng.randrange(len(axes) - 1)
            return program.reshape(program.array(program.merge_axes(axes, dim), element), axes, dim)
        if way < 0.48:
            sizes = program.get_shape(axes)
            margins = [16 if size > 4 else 2 for size in sizes]
            offsets = [self.rng.choice((0, 1, margin)) * (not empty) for margin in margins]
            whole = "".join(
                program.add_axis(size + margin) for size, margin in zip(sizes, margins, strict=True)
            )
            return program.slice(program.array(whole, element), axes, offsets, self.chance(0.5))
        return self.draw_argument(axes, element)

    def broadcast(self, source: Array, axes: str) -> Array:
        shape = self.program.get_shape(axes)
        added = [dim for dim, axis in enumerate(axes) if axis not in source.axes]
        return self.program.apply(
            "linalg.broadcast" if source.axes else "linalg.fill",
            [source],
            self.program.empty(axes, source.element),
            lambda v: align(source.compute(v), source.axes, axes).expand(shape),
            f"dimensions = {added}" if source.axes else "",
        )

    def cast(self, source: Array, element: str) -> Array:
        body = f"%y = {get_cast(source.element, element)} %x0 : {source.element} to {element}"
        output = self.program.empty(source.axes, element)
        return self.program.generic(
            source.axes, [source], output, body, lambda v: round_to(source.compute(v), element)
        )

    def draw_factor(self, axes: str, element: str) -> Array:
        factor = self.draw_operand(axes, element)
        widens = self.sum_type == "f32" != element and self.chance(0.15)
        return self.cast(factor, "f32") if widens else factor

    def draw_initial(self, axes: str) -> Array:
        program, way = self.program, self.rng.random()
        if way < 0.15:
            return self.broadcast(program.scalar(self.sum_type), axes)
        if way < 0.3 and len(axes) > 1:
            return self.broadcast(self.draw_argument(self.rng.choice(axes), self.sum_type), axes)
        if way < 0.45:
            return self.draw_argument(axes, self.sum_type, written=program.memrefs)
        zero = "0" if self.sum_type == "i32" else "0.0"
        name = program.emit(f"arith.constant {zero} : {self.sum_type}")
        return self.broadcast(Array(name, "", self.sum_type, lambda v: v[0].new_zeros(())), axes)

    def contract(self, op: str, factors: list[Array], axes: str) -> Array:
        program, sum_type = self.program, self.sum_type
        initial = self.draw_initial(axes)
        points = [program.scalar("i32") for _ in factors] if "quantized" in op else []
        loops = self.shuffle("".join(dict.fromkeys(factors[0].axes + factors[1].axes)))

        def compute(values: list[Any]) -> Any:
            import torch

            operands = []
            for index, factor in enumerate(factors):
                point = points[index].compute(values) if points else 0
                operands += [factor.compute(values) - point, [loops.index(x) for x in factor.axes]]
            sums = torch.einsum(*operands, [loops.index(axis) for axis in axes])
            return round_to(sums + initial.compute(values), sum_type)

        if op == "generic":
            lines, names = [], []
            for index, factor in enumerate(factors):
                names.append(f"%x{index}" if factor.element == sum_type else f"%w{index}")
                if factor.element != sum_type:
                    cast = get_cast(factor.element, sum_type)
                    lines.append(f"%w{index} = {cast} %x{index} : {factor.element} to {sum_type}")
            kind = "i" if sum_type == "i32" else "f"
            lines.append(
                f"%p = arith.mul{kind} {', '.join(self.rng.sample(names, 2))} : {sum_type}"
            )
            terms = ", ".join(self.rng.sample(["%p", "%x2"], 2))
            lines.append(f"%y = arith.add{kind} {terms} : {sum_type}")
            sums = program.generic(loops, factors, initial, "\n    ".join(lines), compute)
        else:
            maps = f" {program.get_maps(loops, [*factors, initial])}" if op == "contract" else ""
            sums = program.apply(f"linalg.{op}{maps}", factors + points, initial, compute)
        if program.memrefs and sums.name.startswith("%arg"):
            program.results.append(sums)
        return sums

    def combine(self, x: Array, y: Array) -> Array:
        program, element = self.program, x.element
        for_floats, for_integers, named, function = self.rng.choice(BINARY)

        def compute(v: list[Any]) -> Any:
            return round_to(function(x.compute(v), align(y.compute(v), y.axes, x.axes)), element)

        output = program.empty(x.axes, element)
        if y.axes == x.axes and self.chance(0.6):
            return program.apply(f"linalg.{named}", [x, y], output, compute)
        op = for_integers if element == "i32" else for_floats
        body = f"%y = arith.{op} %x0, %x1 : {element}"
        return program.generic(self.shuffle(x.axes), [x, y], output, body, compute)

    def draw_step(self, value: Array) -> Array:
        program, way = self.program, self.rng.random()
        if way < 0.2 and value.element in ("f32", "i32"):
            narrow = self.rng.choice(("f16", "bf16"))
            return self.cast(value, "f32" if value.element == "i32" else narrow)
        if way < 0.35 and len(value.axes) > 1 and value.strides is None:
            dim = self.rng.randrange(len(value.axes) - 1)
            return program.reshape(value, program.merge_axes(value.axes, dim), dim)
        if way < 0.5:
            return self.combine(value, program.scalar(value.element))
        axes = self.rng.choice((value.axes, self.shuffle(value.axes), self.rng.choice(value.axes)))
        return self.combine(value, self.draw_operand(axes, value.element))

    def give(self, value: Array) -> None:
        """Makes `value` a result, perhaps with its axes in another order."""
        program = self.program
        axes = self.shuffle(value.axes) if self.chance(0.25) else value.axes
        if not program.memrefs and axes == value.axes:
            program.results.append(value)
            return
        output = (
            self.draw_argument(axes, value.element, written=True)
            if program.memrefs
            else program.empty(axes, value.element)
        )
        order = [value.axes.index(axis) for axis in axes]
        copy = program.apply("linalg.transpose", [value], output, list, f"permutation = {order}")
        program.results.append(replace(copy, compute=lambda v: value.compute(v).permute(order)))

    def draw_axes(self) -> tuple[str, str, str, str]:
        """The op, and the axes of its factors and of its result."""
        if self.chance(0.5):
            ops = [op for op in NAMED if "quantized" not in op or self.sum_type == "i32"]
            op = self.rng.choice(ops + ops[:2] + ops[-2:])
            axes = {ord(letter): self.draw_axis(letter in "mnk") for letter in "brmnk"}
            lhs, rhs, result = (letters.translate(axes) for letters in NAMED[op])
            return op, lhs, rhs, result
        batch = "".join(self.draw_axis(False) for _ in range(self.rng.choice((0, 0, 1, 2))))
        m, n, k = (
            "".join(self.draw_axis(main) for main in (False, True)[self.chance(0.7) :])
            for _ in range(3)
        )
        order = self.shuffle if self.chance(0.5) else str
        op = self.rng.choice(("contract", "generic"))
        return op, order(batch + m + k), order(batch + n + k), order(batch + m + n)

    def draw(self) -> Program:
        program = self.program
        op, lhs_axes, rhs_axes, axes = self.draw_axes()
        lhs = self.draw_factor(lhs_axes, self.lhs_type)
        value = self.contract(op, [lhs, self.draw_factor(rhs_axes, self.rhs_type)], axes)
        products = 1 + (self.chance(0.15) and self.sum_type == "f32")
        if products == 2:
            other = self.contract(op, [lhs, self.draw_factor(rhs_axes, self.rhs_type)], axes)
            value = self.combine(value, other)
        for _ in range(self.rng.randint(0, 4)):
            if self.chance(0.15):
                self.give(value)
            value = self.draw_step(value)
        if self.chance(0.2) and value.element != "i32":
            name, last = self.rng.choice(("tanh", "erf", "sin", "atan")), value
            program.approximate = True
            value = program.generic(
                value.axes,
                [value],
                program.empty(value.axes, value.element),
                f"%y = math.{name} %x0 : {value.element}",
                lambda v: getattr(last.compute(v), name)(),
            )
        self.give(value)
        self.draw_schedule(products)
        return program


def draw(seed: int) -> Program:
    return Layer(seed).draw()
