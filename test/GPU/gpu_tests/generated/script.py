"""Writes a function op by op, and beside each op a step that does the same with PyTorch.

Unlike those of program.py, the steps run in order. So they can overwrite arrays, and loop.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from .program import Argument, get_strides, round_to, spell

#: The float64 tensors and the numbers, by the names of their values.
State = dict[str, Any]
Step = Callable[[State], None]


@dataclass(frozen=True)
class Dim:
    size: int
    #: The value that holds the size, if that is dynamic.
    name: str | None = None

    def __str__(self) -> str:
        return self.name or str(self.size)


@dataclass(frozen=True)
class Value:
    name: str
    dims: tuple[Dim, ...]
    element: str
    #: Of a memref: the buffer that it views, and its strides and offset unless it is contiguous.
    root: str = ""
    layout: tuple[tuple[int | None, ...], int | None] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(dim.size for dim in self.dims)

    def get_layout(self) -> tuple[tuple[int | None, ...], int | None]:
        if self.layout:
            return self.layout
        strides = get_strides(self.shape, range(len(self.dims)))
        known = (not any(dim.name for dim in self.dims[i + 1 :]) for i in range(len(self.dims)))
        return tuple(x if is_known else None for x, is_known in zip(strides, known, strict=True)), 0


class Script:
    """The function @layer, on tensors or on memrefs."""

    def __init__(self, memrefs: bool) -> None:
        self.memrefs = memrefs
        self.options: list[str] = ["--require-gemm"]
        self.arguments: list[Argument] = []
        self.results: list[Value] = []
        #: The names of the arrays that some op has read.
        self.read: set[str] = set()
        self._dialect = "memref" if memrefs else "tensor"
        self._signature: list[str] = []
        self._lines: list[str] = []
        self._steps: list[Step] = []
        self._names = (f"%v{number}" for number in itertools.count())

    def get_type(self, value: Value) -> str:
        shape = "".join("?x" if dim.name else f"{dim.size}x" for dim in value.dims)
        layout = ""
        if value.layout:
            layout = f", strided<[{spell(value.layout[0])}], offset: {spell(value.layout[1:])}>"
        return f"{self._dialect}<{shape}{value.element}{layout}>"

    def emit(self, text: str) -> str:
        name = next(self._names)
        self._lines.append(f"{name} = {text}")
        return name

    def _define(self, text: str, like: Value, compute: Callable[[State], Any]) -> Value:
        name = self.emit(text)
        self._steps.append(lambda state: state.update({name: compute(state)}))
        return replace(like, name=name, root=like.root or name)

    def _declare(self, argument: Argument, type_: str) -> str:
        name = f"%arg{len(self.arguments)}"
        self.arguments.append(argument)
        self._signature.append(f"{name}: {type_}")
        return name

    def index(self, number: int, at_run_time: bool) -> str:
        if at_run_time:
            return self._declare(Argument("index", value=number), "index")
        return self.emit(f"arith.constant {number} : index")

    def argument(self, dims: Sequence[Dim], element: str) -> Value:
        value = Value("", tuple(dims), element)
        strides = get_strides(value.shape, range(len(dims)))
        argument = Argument(element, value.shape, strides, written=self.memrefs)
        name = self._declare(argument, self.get_type(value))
        return replace(value, name=name, root=name)

    def ask_size(self, value: Value, dim: int) -> Dim:
        query = f"{self._dialect}.dim {value.name}, {self.index(dim, False)}"
        return Dim(value.shape[dim], self.emit(f"{query} : {self.get_type(value)}"))

    def empty(self, dims: Sequence[Dim], element: str) -> Value:
        value = Value("", tuple(dims), element)
        op = "memref.alloc" if self.memrefs else "tensor.empty"
        text = f"{op}({spell([dim.name for dim in dims if dim.name])}) : {self.get_type(value)}"
        return self._define(text, value, lambda state: state["nan"].repeat(value.shape))

    def apply(
        self, op: str, inputs: Sequence[Value], output: Value, compute: Any, rest: str = ""
    ) -> Value:
        """A linalg op. `compute` takes the inputs and the output, and `rest` follows them."""
        self.read.update(value.name for value in inputs)
        result = self.get_type(output)
        types = [self.get_type(value) if value.dims else value.element for value in inputs]
        text = f"{op} ins({spell([value.name for value in inputs])} : {spell(types)}) "
        text += f"outs({output.name} : {result}) {rest}"

        def evaluate(state: State) -> Any:
            values = compute(*(state[value.name] for value in (*inputs, output)))
            return round_to(values, output.element).expand(output.shape).clone()

        if self.memrefs:
            self._lines.append(text)
            self._steps.append(lambda state: state[output.name].copy_(evaluate(state)))
            return output
        infers = op.split()[0] in ("linalg.transpose", "linalg.broadcast", "linalg.reduce")
        return self._define(text if infers else f"{text} -> {result}", output, evaluate)

    def fill(self, output: Value, number: int) -> Value:
        text = f"arith.constant {number}.0 : {output.element}"
        scalar = Value("", (), output.element)
        scalar = self._define(text, scalar, lambda state: state["nan"].new_tensor(number))
        return self.apply("linalg.fill", [scalar], output, lambda x, _: x)

    def _view(self, op: str, source: Value, like: Value, link: str, view: Any) -> Value:
        self.read.add(source.name)
        types = f"{self.get_type(source)} {link} {self.get_type(like)}"
        text = f"{self._dialect}.{op} : {types}"
        return self._define(text, like, lambda state: view(state[source.name]))

    @staticmethod
    def _spell_window(starts: Sequence[Dim], dims: Sequence[Dim]) -> tuple[str, Any]:
        text = " ".join(f"[{spell(numbers)}]" for numbers in (starts, dims, [1] * len(dims)))
        pairs = zip(starts, dims, strict=True)
        return text, tuple(slice(start.size, start.size + dim.size) for start, dim in pairs)

    def slice(self, source: Value, starts: Sequence[Dim], dims: Sequence[Dim]) -> Value:
        strides, offset = source.get_layout()
        for start, stride in zip(starts, strides, strict=True):
            if start != Dim(0):
                unknown = offset is None or stride is None or start.name
                offset = None if unknown else offset + start.size * stride
        like = replace(source, dims=tuple(dims), layout=(strides, offset) if self.memrefs else None)
        operands, window = self._spell_window(starts, dims)
        op = "subview" if self.memrefs else "extract_slice"
        return self._view(f"{op} {source.name}{operands}", source, like, "to", lambda x: x[window])

    def insert(self, part: Value, whole: Value, starts: Sequence[Dim]) -> Value:
        """`whole` with `part` in it. A memref is changed in place."""
        if self.memrefs:
            target = self.slice(whole, starts, part.dims)
            self.apply("linalg.copy", [part], target, lambda x, _: x)
            return whole
        operands, window = self._spell_window(starts, part.dims)

        def compute(state: State) -> Any:
            result = state[whole.name].clone()
            result[window] = state[part.name]
            return result

        self.read.update((part.name, whole.name))
        types = f"{self.get_type(part)} into {self.get_type(whole)}"
        text = f"tensor.insert_slice {part.name} into {whole.name}{operands} : {types}"
        return self._define(text, whole, compute)

    def swap_view(self, source: Value) -> Value:
        """The transposed view of a matrix in a memref."""
        strides, offset = source.get_layout()
        like = replace(source, dims=source.dims[::-1], layout=(strides[::-1], offset))
        op = f"transpose {source.name} (i, j) -> (j, i)"
        return self._view(op, source, like, "to", lambda x: x.T)

    def reshape(self, source: Value, dims: Sequence[Dim], dim: int) -> Value:
        """Splits `dim` of a contiguous array in two, or merges it with the next."""
        like = replace(source, dims=tuple(dims))
        rank = min(len(dims), len(source.dims))
        groups = [[d, d + 1] if d == dim else [d + (d > dim)] for d in range(rank)]
        op = f"collapse_shape {source.name} {groups}"
        if len(dims) > rank:
            op = f"expand_shape {source.name} {groups} output_shape [{spell(dims)}]"
        return self._view(op, source, like, "into", lambda x: x.reshape(like.shape))

    @contextmanager
    def loop(self, trips: int, at_run_time: bool, carried: list[Value]) -> Iterator[None]:
        """`carried` holds the first values, then those in the body, which puts in what it
        yields, and in the end the results."""
        first = carried.copy()
        carried[:] = inner = [replace(value, name=next(self._names)) for value in first]
        results = [replace(value, name=next(self._names)) for value in first]
        types = spell([self.get_type(value) for value in first])
        bounds = self.index(0, False), self.index(trips, at_run_time), self.index(1, False)
        head = "scf.for {} = {} to {} step {}".format(next(self._names), *bounds)
        if first:
            pairs = [f"{x.name} = {y.name}" for x, y in zip(inner, first, strict=True)]
            names = spell([value.name for value in results])
            head = f"{names} = {head} iter_args({spell(pairs)}) -> ({types})"
        self._lines.append(head + " {")
        outer, self._steps = self._steps, []
        yield
        body, self._steps, yielded = self._steps, outer, carried.copy()
        if first:
            self._lines.append(f"scf.yield {spell([value.name for value in yielded])} : {types}")
        self._lines.append("}")
        self.read.update(value.name for value in first + yielded)
        carried[:] = results

        def move(state: State, targets: list[Value], sources: list[Value]) -> None:
            state.update({x.name: state[y.name] for x, y in zip(targets, sources, strict=True)})

        def run(state: State) -> None:
            move(state, inner, first)
            for _ in range(trips):
                for step in body:
                    step(state)
                move(state, inner, yielded)
            move(state, results, inner)

        self._steps.append(run)

    def evaluate(self, arguments: Sequence[Any]) -> list[Any]:
        """The results for these float64 arguments. Those of memrefs are changed in place."""
        state = {f"%arg{index}": value for index, value in enumerate(arguments)}
        state["nan"] = arguments[0].new_tensor(float("nan"))
        for step in self._steps:
            step(state)
        return [state[value.name] for value in self.results]

    def to_mlir(self) -> str:
        types = spell([self.get_type(value) for value in self.results])
        names = spell([value.name for value in self.results])
        end = f"return {names} : {types}" if types else "return"
        body = "".join(f"  {line}\n" for line in [*self._lines, end])
        return f"func.func @layer({spell(self._signature)}) -> ({types}) {{\n{body}}}\n"
