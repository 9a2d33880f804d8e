"""Calls entry points with PyTorch tensors."""

from __future__ import annotations

import ctypes
import math
import numbers
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._library import EntryPoint, Parameter
from ._tracing import is_watched, refuse_tangents

MAX_PLANS = 1024
CPU = "cpu"

#: By their handles, which are all that a graph of torch.compile knows of them.
FUNCTIONS: dict[str, tuple[Function, EntryPoint]] = {}

DTYPES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "i1": "bool",
    "i4": "int8",
    "index": "int64",
    "i8": "int8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "ui8": "uint8",
}


def get_dtype(name: str) -> Any:
    """The PyTorch type for an MLIR element type."""
    import torch

    if name not in DTYPES:
        raise TypeError(f"PyTorch has no element type for {name}")
    return getattr(torch, DTYPES[name])


def check_scalar(label: str, parameter: Parameter, value: Any) -> float:
    if parameter.passed_as in ("f32", "f64"):
        if not isinstance(value, numbers.Real):
            raise TypeError(f"{label} must be a number, not {type(value).__name__}")
        return float(value)
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{label} must be an integer, not {type(value).__name__}")
    bits = 64 if parameter.type == "index" else int(parameter.type[1:])
    if not -(2 ** (bits - 1)) <= int(value) < 2**bits:
        raise ValueError(f"{label} must fit {parameter.type}, and {value} does not")
    return int(value)


def _spell(numbers: Sequence[int | None]) -> str:
    return str(tuple(numbers)).replace("None", "?")


def _has_type(tensor: Any, name: str) -> bool:
    """Integers in MLIR have no sign, so a byte may be PyTorch's unsigned one too."""
    is_byte = name in ("i4", "i8") and tensor.dtype == get_dtype("ui8")
    return is_byte or bool(tensor.dtype == get_dtype(name))


def _fits(shape: Sequence[int], strides: Sequence[int], wanted: Sequence[int | None]) -> bool:
    # A stride that is never stepped along does not matter.
    return 0 in shape or all(
        size == 1 or one in (None, found)
        for size, found, one in zip(shape, strides, wanted, strict=True)
    )


def has_strides(tensor: Any, parameter: Parameter) -> bool:
    if parameter.strides is None:
        return bool(tensor.is_contiguous())
    return _fits(tensor.shape, tensor.stride(), parameter.strides)


def check_layout(
    label: str, parameter: Parameter, shape: Sequence[int], strides: Sequence[int]
) -> list[int]:
    """The dynamic sizes and strides, which a call passes."""
    if len(shape) != len(parameter.shape) or any(
        wanted not in (None, found) for found, wanted in zip(shape, parameter.shape, strict=True)
    ):
        raise ValueError(f"{label} must have shape {_spell(parameter.shape)}, not {tuple(shape)}")
    passed = [found for found, wanted in zip(shape, parameter.shape, strict=True) if wanted is None]
    if parameter.strides is None:
        if not _fits(shape, strides, [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]):
            raise ValueError(f"{label} must be contiguous, not have strides {strides}")
        return passed
    if not _fits(shape, strides, parameter.strides):
        raise ValueError(f"{label} must have strides {_spell(parameter.strides)}, not {strides}")
    return passed + [
        x for x, wanted in zip(strides, parameter.strides, strict=True) if wanted is None
    ]


def check_tensor(label: str, parameter: Parameter, value: Any, device: Any) -> list[int]:
    """What a call passes for the tensor: its address, and its dynamic sizes and strides."""
    import torch

    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{label} must be a tensor, not {type(value).__name__}")
    if not _has_type(value, parameter.type):
        raise TypeError(f"{label} must have type {get_dtype(parameter.type)}, not {value.dtype}")
    if value.layout != torch.strided or value.is_neg():
        raise ValueError(f"{label} must be a plain dense tensor")
    passed = check_layout(label, parameter, value.shape, value.stride())
    if device != CPU and not value.is_cuda:
        raise ValueError(f"{label} must be on a CUDA device, not on {value.device}")
    if device is not None and str(value.device) != str(device):
        raise ValueError(f"{label} must be on the device {device}, not on {value.device}")
    return [value.data_ptr(), *passed]


@dataclass
class Plan:
    """What all calls with tensors of the same types, shapes, strides and device have in common."""

    device: int = -1
    #: The C arguments, with the sizes and strides filled in.
    values: list[Any] = field(default_factory=list)
    #: For each tensor and scalar: its place among those, and among the operands.
    tensors: list[tuple[int, int]] = field(default_factory=list)
    scalars: list[tuple[int, int, str, Parameter]] = field(default_factory=list)
    written: list[int] = field(default_factory=list)
    #: The shape, strides and type of each result that the call allocates.
    results: list[tuple[Any, Any, Any]] = field(default_factory=list)


def make_key(torch: Any, operands: Sequence[Any], *more: Any) -> tuple[Any, ...]:
    """All of the operands that a plan depends on, and `more`."""
    for x in operands:
        if isinstance(x, torch.Tensor) and x.layout is torch.strided and not x.is_nested:
            more += x.dtype, x.shape, x.stride(), x.device, x.is_neg()
        else:
            more += (None,)
    return more


def allocate(result: Parameter, shape: Sequence[int], device: Any) -> Any:
    import torch

    dtype = get_dtype(result.type)
    if result.strides is None:
        return torch.empty(shape, dtype=dtype, device=device)
    return torch.empty_strided(shape, result.strides, dtype=dtype, device=device)


def check_counts(entry: EntryPoint, arguments: int, outs: int | None) -> None:
    if arguments != len(entry.arguments):
        raise TypeError(f"{entry.name} takes {len(entry.arguments)} arguments, not {arguments}")
    if outs not in (None, len(entry.results)):
        raise TypeError(f"{entry.name} has {len(entry.results)} results, not {outs}")


def pack_results(results: Sequence[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0] if results else None


class Function:
    """A compiled function.

    A call runs it on PyTorch's current stream. It returns the tensor results (None, one, or a
    tuple of several) and writes memref outputs in place. `out` supplies the results' tensors.
    """

    def __init__(self, entry: EntryPoint) -> None:
        self._entry = entry
        self._plans: dict[Any, Plan] = {}
        # The sizes of a result may follow from a scalar's value.
        has_scalars = any(parameter.passed_as for parameter in entry.arguments)
        self._keeps_plans = not has_scalars or all(None not in x.shape for x in entry.results)
        FUNCTIONS.setdefault(entry.handle, (self, entry))

    def _pair_up(self, arguments: Sequence[Any], out: Any) -> Iterator[tuple[str, Parameter, Any]]:
        entry = self._entry
        check_counts(entry, len(arguments), None if out is None else len(out))
        for index, parameter in enumerate(entry.arguments):
            yield f"{entry.name}: argument {index} ({parameter.name})", parameter, arguments[index]
        for index, parameter in enumerate(entry.results if out is not None else ()):
            yield f"{entry.name}: out {index} ({parameter.name})", parameter, out[index]

    def _make_plan(self, arguments: Sequence[Any], out: Any) -> Plan:
        import torch

        plan, device = Plan(), None

        def add(index: int, label: str, parameter: Parameter, value: Any) -> None:
            plan.tensors.append((len(plan.values), index))
            address, *sizes = check_tensor(label, parameter, value, device)
            # Otherwise ctypes converts the sizes anew at every call.
            plan.values += [address, *map(ctypes.c_int64, sizes)]

        for index, (label, parameter, value) in enumerate(self._pair_up(arguments, out)):
            if parameter.passed_as:
                plan.scalars.append((len(plan.values), index, label, parameter))
                plan.values.append(check_scalar(label, parameter, value))
                continue
            add(index, label, parameter, value)
            device = value.device
            if parameter.written:
                plan.written.append(index)
        if device is None:
            device = torch.device("cuda", torch.cuda.current_device())
        else:
            plan.device = device.index
        if out is None:
            shapes = self._entry.get_result_shapes(*plan.values)
            for index, (result, shape) in enumerate(zip(self._entry.results, shapes, strict=True)):
                tensor = allocate(result, shape, device)
                add(len(arguments) + index, result.name, result, tensor)
                plan.results.append((shape, tensor.stride(), tensor.dtype))
        return plan

    def preload(self) -> None:
        """Loads the library's kernels and constants onto PyTorch's current device.

        Otherwise the first call does, and may wait for the kernels of other streams.
        """
        import torch

        # The default stream names no device until PyTorch has made that one's context current.
        torch.cuda.current_stream().query()
        self._entry.preload(torch.cuda.current_stream().cuda_stream)

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        import torch

        if out is not None and not isinstance(out, (tuple, list)):
            out = (out,)
        if not torch.compiler.is_dynamo_compiling():
            if not is_watched(torch):
                return self._launch(torch, arguments, out)
            refuse_tangents(self._entry.name, [*arguments, *(out or ())])
        from ._function_op import call_op

        return call_op(self._entry.handle, *arguments, out=out)

    def _launch(self, torch: Any, arguments: Sequence[Any], out: Any) -> Any:
        operands = [*arguments] if out is None else [*arguments, *out]
        key = make_key(torch, operands, len(arguments), out is None)
        plan = self._plans.get(key)
        if plan is None:
            plan = self._make_plan(arguments, out)
            if len(self._plans) >= MAX_PLANS:
                self._plans.clear()
            if self._keeps_plans:
                self._plans[key] = plan
        return self._run(torch, plan, operands, len(arguments))

    def _run(self, torch: Any, plan: Plan, operands: list[Any], count: int) -> Any:
        """The first `count` operands are arguments. Results that it allocates are appended."""
        # The public forms of PyTorch's queries and allocation take longer than the launch.
        current = torch._C._cuda_getDevice()
        if plan.device not in (current, -1):
            with torch.cuda.device(plan.device):
                return self._run(torch, plan, operands, count)
        values = plan.values.copy()
        for place, index, label, parameter in plan.scalars:
            values[place] = check_scalar(label, parameter, operands[index])
        for result in plan.results:
            operands.append(torch._C._dynamo.guards._empty_strided_cuda(*result))
        for place, index in plan.tensors:
            values[place] = operands[index].data_ptr()
        self._entry(*values, torch._C._cuda_getCurrentRawStream(current))
        # Lets autograd notice if a tensor that it has saved was overwritten.
        for index in plan.written:
            torch.autograd.graph.increment_version(operands[index])
        return pack_results(operands[count:])
