"""Writes a layer, a GEMM with its epilogue, as upstream linalg IR on tensors."""

from __future__ import annotations

from dataclasses import dataclass

#: Each takes %x to %y in f32, and may use the constants below.
ACTIVATIONS = {
    "relu": ["%y = arith.maximumf %x, %zero"],
    "gelu": [
        "%scaled = arith.mulf %x, %root",
        "%erf = math.erf %scaled",
        "%open = arith.addf %erf, %one",
        "%halved = arith.mulf %x, %half",
        "%y = arith.mulf %halved, %open",
    ],
    "silu": [
        "%minus = arith.negf %x",
        "%exp = math.exp %minus",
        "%below = arith.addf %exp, %one",
        "%y = arith.divf %x, %below",
    ],
    "tanh": ["%y = math.tanh %x"],
}
_CONSTANTS = {"zero": 0.0, "one": 1.0, "half": 0.5, "root": 0.5**0.5}


@dataclass(frozen=True)
class Layer:
    """activation(A W + bias) * (A U) + residual, in a function @layer of those that it has.

    A size of None is dynamic, and a `batch` of 1 is left out. `layout` has a letter for A and one
    for the weights, where `t` means stored transposed. The epilogue works in f32 and rounds once.
    """

    m: int | None
    n: int | None
    k: int | None
    type: str = "bf16"
    layout: str = "nt"
    batch: int = 1
    bias: bool = False
    activation: str | None = None
    gated: bool = False
    residual: bool = False

    @property
    def result_type(self) -> str:
        return {"i8": "i32", "f8E4M3FN": "bf16"}.get(self.type, self.type)

    @property
    def arrays(self) -> dict[str, tuple[str, str]]:
        """The axes and element type of each argument, and last of the result."""
        outer = "b" if self.batch > 1 else ""
        lhs = outer + ("km" if self.layout[0] == "t" else "mk"), self.type
        rhs = outer + ("nk" if self.layout[1] == "t" else "kn"), self.type
        result = outer + "mn", self.result_type
        arrays = {
            "a": lhs,
            "w": rhs,
            "u": rhs if self.gated else None,
            "bias": ("n", self.result_type) if self.bias else None,
            "residual": result if self.residual else None,
            "result": result,
        }
        return {name: array for name, array in arrays.items() if array}

    def get_shape(self, axes: str) -> list[int | None]:
        return [{"b": self.batch, "m": self.m, "n": self.n, "k": self.k}[axis] for axis in axes]

    def _type(self, axes: str, element: str) -> str:
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.get_shape(axes))
        return f"tensor<{sizes}{element}>"

    def _operands(self, loops: str, arrays: dict[str, tuple[str, str]]) -> tuple[str, str]:
        """The indexing maps and the operands of an op whose last array is its output."""
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(x)})>" for x, _ in arrays.values()]
        *names, output = (f"%{name}" for name in arrays)
        *types, result = (self._type(*array) for array in arrays.values())
        return (
            f"indexing_maps = [{', '.join(maps)}]",
            f"ins({', '.join(names)} : {', '.join(types)}) outs({output} : {result})",
        )

    def _epilogue(self) -> list[str]:
        def combine(op: str, x: str, name: str) -> str:
            other, type_ = f"%{name}_in", self.arrays.get(name, ("", "f32"))[1]
            if type_ != "f32":
                lines.append(f"%{name}_wide = arith.extf {other} : {type_} to f32")
                other = f"%{name}_wide"
            lines.append(f"%with_{name} = arith.{op} {x}, {other} : f32")
            return f"%with_{name}"

        lines = [f"%{name} = arith.constant {value} : f32" for name, value in _CONSTANTS.items()]
        x = combine("addf", "%aw_in", "bias") if self.bias else "%aw_in"
        if self.activation:
            lines += [f"{line.replace('%x', x)} : f32" for line in ACTIVATIONS[self.activation]]
            x = "%y"
        x = combine("mulf", x, "au") if self.gated else x
        x = combine("addf", x, "residual") if self.residual else x
        if self.result_type in ("f16", "bf16"):
            lines.append(f"%narrow = arith.truncf {x} : f32 to {self.result_type}")
            x = "%narrow"
        return [*lines, f"linalg.yield {x} : {self.result_type}"]

    def to_mlir(self) -> str:
        arguments = self.arrays
        axes, element = arguments.pop("result")
        summed = "i32" if self.type == "i8" else "f32"
        sums, result = self._type(axes, summed), self._type(axes, element)
        lines, sizes = [], []
        for axis, name, size in (("m", "a", self.m), ("n", "w", self.n)):
            if size is None:
                dim, type_ = arguments[name][0].index(axis), self._type(*arguments[name])
                lines.append(f"%dim_{axis} = arith.constant {dim} : index")
                lines.append(f"%{axis} = tensor.dim %{name}, %dim_{axis} : {type_}")
                sizes.append(f"%{axis}")
        lines += [
            f"%nothing = arith.constant {'0' if summed == 'i32' else '0.0'} : {summed}",
            f"%wide = tensor.empty({', '.join(sizes)}) : {sums}",
            f"%zeros = linalg.fill ins(%nothing : {summed}) outs(%wide : {sums}) -> {sums}",
            f"%empty = tensor.empty({', '.join(sizes)}) : {result}",
        ]
        read = {}
        for name in ("w", "u")[: 1 + self.gated]:
            factors = {"a": arguments["a"], name: arguments[name], "zeros": (axes, summed)}
            maps, operands = self._operands(axes + "k", factors)
            lines.append(f"%a{name} = linalg.contract {maps} {operands} -> {sums}")
            read[f"a{name}"] = axes, summed
        read |= {name: arguments[name] for name in ("bias", "residual") if name in arguments}
        read["empty"] = axes, element
        maps, operands = self._operands(axes, read)
        kinds = ", ".join('"parallel"' for _ in axes)
        lines += [
            f"%result = linalg.generic {{{maps}, iterator_types = [{kinds}]}} {operands} {{",
            f"^bb0({', '.join(f'%{name}_in: {type_}' for name, (_, type_) in read.items())}):",
            *(f"  {line}" for line in self._epilogue()),
            f"}} -> {result}",
            f"return %result : {result}",
        ]
        signature = ", ".join(f"%{name}: {self._type(*array)}" for name, array in arguments.items())
        body = "".join(f"  {line}\n" for line in lines)
        return f"func.func @layer({signature}) -> {result} {{\n{body}}}\n"
