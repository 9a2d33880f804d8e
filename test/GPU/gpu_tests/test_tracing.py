"""Under PyTorch's tracers, a call is recorded or refused."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

import heddle
from heddle._tools import find_compiler

from .support import GpuTest, load, randn


def trace_with_jit(function: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return torch.jit.trace(function, arguments)


TRACERS = {
    "jit": trace_with_jit,
    "real": lambda function, *arguments: make_fx(function)(*arguments),
    "fake": lambda function, *arguments: make_fx(function, tracing_mode="fake")(*arguments),
    "pre_dispatch": lambda function, *arguments: make_fx(function, pre_dispatch=True)(*arguments),
}


class Tracing(GpuTest):
    def check_recorded(self, function: Callable[..., Any]) -> None:
        for name, trace in TRACERS.items():
            with self.subTest(name):
                traced = trace(function, randn(200, 136), randn(136, 264))
                x, w = randn(200, 136), randn(136, 264)
                self.assert_close(traced(x, w), x.double() @ w.double())

    def check_refused(self, function: Callable[..., Any]) -> None:
        x, w = randn(200, 136), randn(136, 264)
        with forward_ad.dual_level():
            self.assert_close(function(x, w), x.double() @ w.double())
            with self.assertRaisesRegex(NotImplementedError, "forward-mode AD"):
                function(forward_ad.make_dual(x, x), w)
        with self.assertRaisesRegex(NotImplementedError, "forward-mode AD"):
            torch.func.jvp(function, (x, w), (x, w))

    def test_a_result(self) -> None:
        layer = load("layers").first_layer
        self.check_recorded(lambda x, w: layer(x, w))
        self.check_refused(lambda x, w: layer(x, w))

    def test_an_output(self) -> None:
        layer = load("layers").first_layer

        def into_output(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
            y = x.new_empty(200, 264)
            layer(x, w, out=y)
            return y

        self.check_recorded(into_output)

    def test_linear(self) -> None:
        try:
            find_compiler()
        except heddle.HeddleError:
            self.skipTest("there is no heddle-compile")
        self.check_recorded(lambda x, w: heddle.linear(x, w.T))
        self.check_refused(lambda x, w: heddle.linear(x, w.T))
