"""`heddle.linear` as a PyTorch op, for torch.compile and autograd. Importing this registers it."""

from __future__ import annotations

import math
from typing import Any

import torch

from ._linear import run


def _fake(x: Any, w: Any, bias: Any, activation: str | None) -> Any:
    return x.new_empty((*x.shape[:-1], w.shape[0]))


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    *tensors, ctx.activation = inputs
    ctx.save_for_backward(*tensors)


def _get_slope(activation: str, x: Any) -> Any:
    if activation == "relu":
        return x > 0
    if activation == "gelu":
        density = torch.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)
        return 0.5 * (1 + torch.erf(x * math.sqrt(0.5))) + x * density
    if activation == "silu":
        return x.sigmoid() * (1 + x * (-x).sigmoid())
    if activation == "tanh":
        return 1 - x.tanh().square()
    raise NotImplementedError(f"linear: {activation} has no gradient")


def _backward(ctx: Any, grad: Any) -> tuple[Any, ...]:
    x, w, bias = ctx.saved_tensors
    if ctx.activation:
        # The kernel does not store what goes into the activation.
        sums = torch.nn.functional.linear(x, w, bias).float()
        grad = (grad * _get_slope(ctx.activation, sums)).to(grad.dtype)
    m, (n, k) = math.prod(x.shape[:-1]), w.shape
    rows = grad.reshape(m, n)
    needs = ctx.needs_input_grad
    return (
        grad @ w if needs[0] else None,
        rows.T @ x.reshape(m, k) if needs[1] else None,
        rows.sum(0) if bias is not None and needs[2] else None,
        None,
    )


_definition = torch.library.custom_op(
    "heddle::linear",
    run,
    mutates_args=(),
    schema="(Tensor x, Tensor w, Tensor? bias, str? activation) -> Tensor",
)
_definition.register_fake(_fake)
_definition.register_autograd(_backward, setup_context=_save)
linear_op = torch.ops.heddle.linear.default
