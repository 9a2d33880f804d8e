"""Writes linalg IR, and beside each op what PyTorch would compute for it in float64.

Dimensions are named by letters, as in einsum. Nothing here needs PyTorch until it is evaluated.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from heddle._tensors import get_dtype

Compute = Callable[[list[Any]], Any]


@dataclass(frozen=True)
class Array:
    name: str
    axes: str
    element: str
    #: From the function's arguments to the value.
    compute: Compute
    #: Of a memref, in elements. None is dynamic, and no strides are the identity layout.
    strides: tuple[int | None, ...] | None = None
    offset: int | None = 0


@dataclass(frozen=True)
class Argument:
    """An array, or a scalar if `shape` is None. A scalar may have a fixed `value`."""

    element: str
    shape: tuple[int, ...] | None = None
    strides: tuple[int, ...] = ()
    offset: int = 0
    value: int | None = None
    written: bool = False


def spell(numbers: Sequence[Any]) -> str:
    return ", ".join("?" if number is None else str(number) for number in numbers)


def round_to(values: Any, element: str) -> Any:
    return values.to(get_dtype(element)).double()


def align(values: Any, axes: str, wanted: str) -> Any:
    """`values`, ready to broadcast against an array with the `wanted` axes."""
    values = values.permute([axes.index(axis) for axis in wanted if axis in axes])
    return values[tuple(slice(None) if axis in axes else None for axis in wanted)]


def get_strides(shape: Sequence[int], order: Sequence[int], padding: int = 0) -> tuple[int, ...]:
    """The strides of an array whose dimensions lie in `order`, with `padding` after each row."""
    strides, step = [0] * len(shape), 1
    for dim in reversed(order):
        strides[dim] = step
        step = step * max(shape[dim], 1) + (padding if dim == order[-1] else 0)
    return tuple(strides)


class Program:
    """The function @layer, on tensors or on memrefs."""

    def __init__(self, memrefs: bool) -> None:
        self.memrefs = memrefs
        self.options: list[str] = ["--require-gemm"]
        self.sizes: dict[str, int] = {}
        self.arguments: list[Argument] = []
        #: In the order of the tensor results, or of the written arguments.
        self.results: list[Array] = []
        #: Whether a math function leaves the results open to a small error.
        self.approximate = False
        self._dynamic: dict[str, str | None] = {}
        self._signature: list[str] = []
        self._lines: list[str] = []
        self._names = (f"%v{number}" for number in itertools.count())
        self._letters = (chr(0x3B1 + number) for number in itertools.count())

    def add_axis(self, size: int, dynamic: bool = False) -> str:
        axis = next(self._letters)
        self.sizes[axis] = size
        if dynamic:
            self._dynamic[axis] = None
        return axis

    def is_dynamic(self, axes: str) -> bool:
        return any(axis in self._dynamic for axis in axes)

    def get_shape(self, axes: str) -> tuple[int, ...]:
        return tuple(self.sizes[axis] for axis in axes)

    def get_type(self, array: Array) -> str:
        shape = "".join("?x" if self.is_dynamic(x) else f"{self.sizes[x]}x" for x in array.axes)
        if not self.memrefs:
            return f"tensor<{shape}{array.element}>"
        layout = f", strided<[{spell(array.strides or ())}], offset: {spell([array.offset])}>"
        return f"memref<{shape}{array.element}{'' if array.strides is None else layout}>"

    @property
    def _dialect(self) -> str:
        return "memref" if self.memrefs else "tensor"

    def emit(self, text: str) -> str:
        name = next(self._names)
        self._lines.append(f"{name} = {text}")
        return name

    def _get_size(self, axis: str) -> str:
        """An index operand: a number, or the value that holds a dynamic size."""
        if not self.is_dynamic(axis):
            return str(self.sizes[axis])
        self._dynamic[axis] = self._dynamic[axis] or self.scalar("index", self.sizes[axis]).name
        return str(self._dynamic[axis])

    def _declare(self, argument: Argument, array: Array, type_: str) -> Array:
        index = len(self.arguments)
        self.arguments.append(argument)
        self._signature.append(f"%arg{index}: {type_}")
        return replace(array, name=f"%arg{index}", compute=lambda values: values[index])

    def scalar(self, element: str, value: int | None = None) -> Array:
        return self._declare(Argument(element, value=value), Array("", "", element, list), element)

    def array(
        self,
        axes: str,
        element: str,
        layout: tuple[Sequence[int], int, int] | None = None,
        written: bool = False,
    ) -> Array:
        """An argument. The strides that a `layout` of order, padding and offset gives it are
        dynamic if it has an offset or dynamic sizes."""
        shape = self.get_shape(axes)
        order, padding, offset = layout or (range(len(axes)), 0, 0)
        strides = get_strides(shape, order, padding)
        array = Array("", axes, element, list, strides if layout else None)
        if layout and (offset or self.is_dynamic(axes)):
            known = tuple(1 if stride == 1 and offset % 2 == 0 else None for stride in strides)
            array = replace(array, strides=known, offset=None)
        argument = Argument(element, shape, strides, offset, written=written)
        array = self._declare(argument, array, self.get_type(array))
        for dim, axis in enumerate(axes):
            if self._dynamic.get(axis, "") is None:
                number = self.emit(f"arith.constant {dim} : index")
                query = f"{self._dialect}.dim {array.name}, {number} : {self.get_type(array)}"
                self._dynamic[axis] = self.emit(query)
        return array

    def empty(self, axes: str, element: str) -> Array:
        array = Array("", axes, element, list)
        sizes = ", ".join(self._get_size(axis) for axis in axes if self.is_dynamic(axis))
        op = "memref.alloc" if self.memrefs else "tensor.empty"
        return replace(array, name=self.emit(f"{op}({sizes}) : {self.get_type(array)}"))

    def apply(
        self, op: str, inputs: Sequence[Array], output: Array, compute: Compute, rest: str = ""
    ) -> Array:
        """A linalg op. `rest` follows its operands."""
        types = [self.get_type(array) if array.axes else array.element for array in inputs]
        result = self.get_type(output)
        text = f"{op} ins({spell([array.name for array in inputs])} : {spell(types)}) "
        text += f"outs({output.name} : {result}) {rest}"
        if self.memrefs:
            self._lines.append(text)
            return replace(output, compute=compute)
        infers = op in ("linalg.transpose", "linalg.broadcast")
        name = self.emit(text if infers else f"{text} -> {result}")
        return replace(output, name=name, compute=compute)

    @staticmethod
    def get_maps(loops: str, arrays: Sequence[Array]) -> str:
        def dims(axes: str) -> str:
            return spell([f"d{loops.index(axis)}" for axis in axes])

        maps = [f"affine_map<({dims(loops)}) -> ({dims(array.axes)})>" for array in arrays]
        return f"indexing_maps = [{spell(maps)}]"

    def generic(
        self, loops: str, inputs: Sequence[Array], output: Array, body: str, compute: Compute
    ) -> Array:
        """`body` takes %x0, %x1 and so on, and ends by defining %y."""
        kinds = ['"parallel"' if axis in output.axes else '"reduction"' for axis in loops]
        arrays = [*inputs, output]
        op = f"linalg.generic {{{self.get_maps(loops, arrays)}, iterator_types = [{spell(kinds)}]}}"
        arguments = spell([f"%x{index}: {array.element}" for index, array in enumerate(arrays)])
        region = (
            f"{{\n  ^bb0({arguments}):\n    {body}\n    linalg.yield %y : {output.element}\n  }}"
        )
        return self.apply(op, inputs, output, compute, region)

    def _view(self, op: str, source: Array, result: Array, link: str) -> Array:
        types = f"{self.get_type(source)} {link} {self.get_type(result)}"
        return replace(result, name=self.emit(f"{self._dialect}.{op} : {types}"))

    def slice(self, source: Array, axes: str, offsets: Sequence[int], at_run_time: bool) -> Array:
        """`source` is static, and has the identity layout."""
        shape = self.get_shape(axes)
        window = tuple(slice(at, at + size) for at, size in zip(offsets, shape, strict=True))
        strides = get_strides(self.get_shape(source.axes), range(len(axes)))
        offset = None if at_run_time else sum(map(int.__mul__, offsets, strides))
        result = Array(
            "", axes, source.element, lambda v: source.compute(v)[window], strides, offset
        )
        starts = [self.scalar("index", at).name if at_run_time else at for at in offsets]
        lists = (starts, [self._get_size(axis) for axis in axes], [1] * len(axes))
        op = "subview" if self.memrefs else "extract_slice"
        operands = " ".join(f"[{spell(numbers)}]" for numbers in lists)
        return self._view(f"{op} {source.name}{operands}", source, result, "to")

    def merge_axes(self, axes: str, dim: int) -> str:
        """`axes` with a new one in the place of `dim` and the next."""
        pair = axes[dim : dim + 2]
        merged = self.add_axis(math.prod(self.get_shape(pair)), self.is_dynamic(pair))
        return axes[:dim] + merged + axes[dim + 2 :]

    def reshape(self, source: Array, axes: str, dim: int) -> Array:
        """Splits `dim` in two, or merges it with the next."""
        shape = self.get_shape(axes)
        result = Array("", axes, source.element, lambda v: source.compute(v).reshape(shape))
        rank = min(len(axes), len(source.axes))
        groups = [[d, d + 1] if d == dim else [d + (d > dim)] for d in range(rank)]
        if len(axes) > rank:
            sizes = spell([self._get_size(axis) for axis in axes])
            op = f"expand_shape {source.name} {groups} output_shape [{sizes}]"
            return self._view(op, source, result, "into")
        result = self._view(f"collapse_shape {source.name} {groups}", source, result, "into")
        if self._dynamic.get(axes[dim], "") is None:
            number = self.emit(f"arith.constant {dim} : index")
            query = f"{self._dialect}.dim {result.name}, {number} : {self.get_type(result)}"
            self._dynamic[axes[dim]] = self.emit(query)
        return result

    def to_mlir(self) -> str:
        returned = [] if self.memrefs else self.results
        types = spell([self.get_type(array) for array in returned])
        end = f"return {spell([array.name for array in returned])} : {types}" if types else "return"
        body = "".join(f"  {line}\n" for line in [*self._lines, end])
        return f"func.func @layer({spell(self._signature)}) -> ({types}) {{\n{body}}}\n"
