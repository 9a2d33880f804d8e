"""A block's arguments, and its error against PyTorch."""

from __future__ import annotations

import inspect
import math
from collections.abc import Sequence
from typing import Any

import torch

from heddle._library import Parameter, open_library
from heddle._tensors import Function, get_dtype

from . import LIBRARIES, models

#: How many times the error of eager PyTorch a right result may have.
TOLERANCE = 1.5


def _draw(name: str, shape: Sequence[int], dtype: Any) -> Any:
    if not dtype.is_floating_point:
        return torch.randint(256, shape, device="cuda", dtype=torch.uint8)
    values = torch.randn(shape, device="cuda")
    if name in ("cos", "sin"):
        values = getattr(values, name)()
    elif name[0] == "w":
        values /= math.sqrt(math.prod(shape[1:]))
    elif name[0] in "bg":
        values = 0.1 * values + (name[0] == "g")
    return values.to(dtype)


class Block:
    def __init__(self, name: str, dynamic_size: int = 1000) -> None:
        entry = open_library(LIBRARIES / f"{name}.so")["main"]
        self.compiled = Function(entry)
        self.model = getattr(models, name)
        names = list(inspect.signature(self.model).parameters)

        def draw(index: int, parameter: Parameter) -> Any:
            shape = [dynamic_size if size is None else size for size in parameter.shape]
            return _draw(names[min(index, len(names) - 1)], shape, get_dtype(parameter.type))

        self.arguments = [draw(*numbered) for numbered in enumerate(entry.arguments)]

    def measure_errors(self) -> tuple[float, float]:
        """Those of Heddle and of eager PyTorch, in norm and relative to the result in f32."""
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        exact = self.model(*(x.float() if x.is_floating_point() else x for x in self.arguments))
        eager = self.model(*self.arguments)
        found = torch.full(eager.shape, math.nan, dtype=eager.dtype, device="cuda")
        self.compiled(*self.arguments, out=found)
        ours, theirs = (float((y.float() - exact).norm() / exact.norm()) for y in (found, eager))
        return ours, theirs
