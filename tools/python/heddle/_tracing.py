"""Notices the PyTorch modes that have to see every op, and would miss a plain launch."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any


def is_watched(torch: Any) -> bool:
    """Whether torch.jit.trace, make_fx, another dispatch mode or forward-mode AD is at work."""
    return bool(
        torch._C._len_torch_dispatch_stack()
        or torch._C._is_tracing()
        # This is all that shows of make_fx(pre_dispatch=True) and torch.export.
        or (torch._C._is_torch_function_mode_enabled() and _is_proxied())
        or torch.autograd.forward_ad._current_level >= 0
    )


def _is_proxied() -> bool:
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    return get_proxy_mode() is not None


def refuse_tangents(name: str, operands: Iterable[Any]) -> None:
    """A result without a tangent would stand for one that is zero."""
    import torch

    for x in operands:
        if isinstance(x, torch.Tensor) and torch.autograd.forward_ad.unpack_dual(x)[1] is not None:
            raise NotImplementedError(f"{name}: Heddle's kernels do not support forward-mode AD")
