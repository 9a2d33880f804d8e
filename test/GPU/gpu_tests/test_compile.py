"""heddle.compile and heddle.linear: called plainly, in torch.compile and in CUDA graphs.

These compile as they run. The classes share nothing, so each may have a process of its own.
"""

import os
import tempfile
import unittest
from typing import Any
from unittest import mock

import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch._dynamo.utils import counters
from torch.nn import functional

import heddle
from heddle._layer import Layer
from heddle._library import EntryPoint
from heddle._tools import find_compiler

from .support import GpuTest, randn

N, K = 72, 136
#: A scalar, an array that is updated in place and has padded rows, and two results.
MIXED = """
!sums = memref<40x72xf32, strided<[80, 1]>>
func.func @mixed(%a: memref<40x136xbf16>, %b: memref<136x72xbf16>, %sums: !sums,
                 %x: tensor<?xf32>, %step: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  linalg.matmul ins(%a, %b : memref<40x136xbf16>, memref<136x72xbf16>) outs(%sums : !sums)
  %first = arith.constant 0 : index
  %size = tensor.dim %x, %first : tensor<?xf32>
  %steps = tensor.splat %step[%size] : tensor<?xf32>
  %up = arith.addf %x, %steps : tensor<?xf32>
  %down = arith.subf %x, %steps : tensor<?xf32>
  return %up, %down : tensor<?xf32>, tensor<?xf32>
}
"""
ADD = """
func.func @add(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.add ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}
"""
#: The size of the result is no argument's size.
TAIL = """
func.func @tail(%x: tensor<?xf32>, %skip: index) -> tensor<?xf32> {
  %first = arith.constant 0 : index
  %size = tensor.dim %x, %first : tensor<?xf32>
  %rest = arith.subi %size, %skip : index
  %tail = tensor.extract_slice %x[%skip] [%rest] [1] : tensor<?xf32> to tensor<?xf32>
  %twice = arith.addf %tail, %tail : tensor<?xf32>
  return %twice : tensor<?xf32>
}
"""
#: A pinned tile makes it one kernel.
PRODUCT = Layer(None, None, None).to_mlir()
ONE_KERNEL = ("--schedule=tile=128x64x64",)


def reference(x: Any, w: Any, bias: Any = None, activation: str | None = None) -> Any:
    y = functional.linear(x.double(), w.double(), None if bias is None else bias.double())
    return getattr(functional, activation)(y) if activation else y


def floats(*shape: int) -> torch.Tensor:
    return randn(*shape, dtype=torch.float32)


class CompilingTest(GpuTest):
    @classmethod
    def setUpClass(cls) -> None:
        try:
            find_compiler()
        except heddle.HeddleError as error:
            raise unittest.SkipTest(str(error)) from error
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        environment = mock.patch.dict(os.environ, HEDDLE_CACHE_DIR=folder.name)
        environment.start()
        cls.addClassCleanup(environment.stop)
        # Inductor's pool of workers takes longer to start than these graphs take to compile.
        threads = torch._inductor.config.patch(compile_threads=1)
        threads.__enter__()
        cls.addClassCleanup(threads.__exit__, None, None, None)

    def setUp(self) -> None:
        super().setUp()
        torch.compiler.reset()
        counters.clear()


class EagerLinear(CompilingTest):
    def test_leading_sizes_share_one_library(self) -> None:
        w, bias = randn(N, K), randn(N)
        heddle.linear(randn(5, K), w, bias, "gelu")
        with mock.patch("subprocess.run", side_effect=AssertionError("compiled again")):
            for outer in ((), (1,), (300,), (3, 50), (2, 1, 7), (0,), (4, 0)):
                x = randn(*outer, K)
                self.assert_close(heddle.linear(x, w, bias, "gelu"), reference(x, w, bias, "gelu"))

    def test_strided_and_misaligned_inputs(self) -> None:
        for x, w, bias in (
            (randn(K, 50).T, randn(K, N).T, randn(2 * N)[::2]),
            (randn(50 * K + 1)[1:].view(50, K), randn(N * K + 3)[3:].view(N, K), randn(N + 1)[1:]),
            (randn(K).expand(2, 9, K), randn(N, K + 8)[:, :K], randn(1).expand(N)),
        ):
            self.assert_close(heddle.linear(x, w, bias, "gelu"), reference(x, w, bias, "gelu"))

    def test_other_types_and_odd_sizes(self) -> None:
        for dtype, activation in ((torch.float16, None), (torch.float32, "relu")):
            x, w = randn(33, 45, dtype=dtype), randn(77, 45, dtype=dtype)
            found = heddle.linear(x, w, activation=activation)
            self.assertEqual(found.dtype, dtype)
            self.assert_close(found, reference(x, w, None, activation))

    def test_empty_weights(self) -> None:
        bias = randn(N)
        self.assert_same(heddle.linear(randn(5, 0), randn(N, 0), bias), bias.expand(5, N))
        self.assertEqual(heddle.linear(randn(2, 5, K), randn(0, K)).shape, (2, 5, 0))

    def test_gradients(self) -> None:
        for activation in (None, "relu", "gelu", "silu", "tanh"):
            inputs = [
                x.requires_grad_() for x in (floats(2, 9, 24), floats(16, 24) / 4, floats(16))
            ]
            wide = [x.detach().double().requires_grad_() for x in inputs]
            found, expected = heddle.linear(*inputs, activation), reference(*wide, activation)
            self.assert_close(found.detach(), expected.detach())
            seed = floats(2, 9, 16)
            found.backward(seed)
            expected.backward(seed.double())
            for x, y in zip(inputs, wide, strict=True):
                self.assert_close(x.grad, y.grad)

    def test_refuses_wrong_arguments(self) -> None:
        x, w = randn(5, K), randn(N, K)
        for error, pattern, arguments in (
            (TypeError, "w must be a tensor", (x, None)),
            (TypeError, "w must have x's type", (x, w.half())),
            (TypeError, "must be float16, bfloat16 or float32", (x.double(), w.double())),
            (ValueError, r"not \(5, 136\) and \(136, 72\)", (x, w.T)),
            (ValueError, r"bias must have shape \(72,\)", (x, w, randn(K))),
            (ValueError, "one of relu, gelu, silu, tanh, not 'elu'", (x, w, None, "elu")),
            (ValueError, "w must be on x's device", (x, w.cpu())),
            (ValueError, "must be on a CUDA device", (x.cpu(), w.cpu())),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                heddle.linear(*arguments)


class TracedLinear(CompilingTest):
    def test_dynamic_sizes_in_one_graph(self) -> None:
        backend = CompileCounterWithBackend("inductor")

        @torch.compile(backend=backend, fullgraph=True, dynamic=True)
        def model(x: Any, w: Any, bias: Any) -> Any:
            return -heddle.linear(2 * x.transpose(0, 1), w, bias, activation="silu")

        w, bias = randn(N, K), randn(N)
        for outer in ((3, 5), (7, 40), (2, 300)):
            x = randn(*outer, K)
            self.assert_close(model(x, w, bias), -reference(2 * x.transpose(0, 1), w, bias, "silu"))
        self.assertEqual(backend.frame_count, 1)

    def test_parameters_and_their_gradients(self) -> None:
        w, bias = torch.nn.Parameter(floats(N, K) / 8), torch.nn.Parameter(floats(N))
        model = torch.compile(lambda x: heddle.linear(x, w, bias, "tanh"), fullgraph=True)
        wide = [x.detach().double().requires_grad_() for x in (w, bias)]
        x, seed = floats(50, K), floats(50, N)
        found, expected = model(x), reference(x, *wide, "tanh")
        self.assert_close(found.detach(), expected.detach())
        found.backward(seed)
        expected.backward(seed.double())
        self.assert_close(w.grad, wide[0].grad)
        self.assert_close(bias.grad, wide[1].grad)
        with torch.inference_mode():
            self.assert_same(model(x), found.detach())


class TracedFunctions(CompilingTest):
    def test_scalars_results_and_an_update(self) -> None:
        library = heddle.compile(MIXED)

        @torch.compile(fullgraph=True, dynamic=True)
        def model(a: Any, b: Any, padded: Any, x: Any, step: float) -> Any:
            up, down = library.mixed(a, b.T, padded[:, :N], x, step)
            return torch.cat([up, down])

        a, b = randn(40, K), randn(N, K)
        for size, step in ((9, 0.5), (300, 0.5), (300, 3.0)):
            padded, x = floats(40, 80), floats(size)
            expected = padded.double()
            expected[:, :N] += reference(a, b)
            self.assert_same(model(a, b, padded, x, step), torch.cat([x + step, x - step]))
            self.assert_close(padded, expected)

    def test_copies_that_inductor_drops(self) -> None:
        add = heddle.compile(ADD).add

        @torch.compile(fullgraph=True)
        def model(x: Any) -> Any:
            doubled = x + x
            total = doubled.clone()
            add(doubled, total)
            tail = total[1:].clone()
            add(x[1:].clone(), tail)
            return tail

        x = floats(100)
        self.assert_same(model(x), (4 * x + x)[1:])

    def test_a_size_that_is_computed(self) -> None:
        model = torch.compile(
            lambda x, skip: heddle.compile(TAIL).tail(x, skip), fullgraph=True, dynamic=True
        )
        for size, skip in ((20, 4), (50, 4), (50, 8)):
            x = floats(size)
            self.assert_same(model(x, skip), 2 * x[skip:])


class TracedProduct(CompilingTest):
    def test_dynamic_sizes_in_one_graph(self) -> None:
        library = heddle.compile(PRODUCT, options=ONE_KERNEL)
        backend = CompileCounterWithBackend("inductor")
        model = torch.compile(
            lambda x, w: -library["layer"](x, w), backend=backend, fullgraph=True, dynamic=True
        )
        for m, n, k in ((50, N, K), (300, 264, 64), (7, 77, 45)):
            x, w = randn(m, k), randn(n, k)
            self.assert_close(model(x, w), -reference(x, w))
        self.assertEqual(backend.frame_count, 1)

    def test_out_and_weights_that_require_grad(self) -> None:
        layer = heddle.compile(PRODUCT, options=ONE_KERNEL).layer
        model = torch.compile(lambda x, w, y: (layer(x, w), layer(-x, w, out=y)), fullgraph=True)
        x, w, y = randn(50, K), torch.nn.Parameter(randn(N, K)), randn(50, N)
        new, given = model(x, w, y)
        self.assertIs(given, y)
        self.assertFalse(new.requires_grad)
        self.assert_close(new, reference(x, w.detach()))
        self.assert_close(y, -reference(x, w.detach()))


class ReducedOverhead(CompilingTest):
    def test_replays_on_new_data(self) -> None:
        layer, add = heddle.compile(PRODUCT, options=ONE_KERNEL).layer, heddle.compile(ADD).add
        w, bias = torch.nn.Parameter(randn(N, K)), torch.nn.Parameter(randn(N))

        @torch.compile(fullgraph=True, mode="reduce-overhead")
        def model(x: Any, v: Any) -> Any:
            total = 2 * v
            add(v, total)
            return heddle.linear(-x, w, bias, "relu"), layer(x, w), total

        def step() -> None:
            x, v = randn(200, K), floats(100)
            torch.compiler.cudagraph_mark_step_begin()
            fused, plain, total = model(x, v)
            self.assert_close(fused, reference(-x, w, bias, "relu"))
            self.assert_close(plain, reference(x, w))
            self.assert_same(total, 2 * v + v)

        with torch.no_grad():
            for _ in range(3):
                step()
            self.assertEqual(counters["inductor"]["cudagraph_skips"], 0)
            with mock.patch.object(
                EntryPoint, "__call__", side_effect=AssertionError("not replayed")
            ):
                step()


class CapturedGraphs(CompilingTest):
    def test_first_call_of_linear(self) -> None:
        # No other test has this shape, so it is compiled during the capture.
        x, w, bias = randn(2, K, 100).mT, torch.nn.Parameter(randn(88, K)), randn(88)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            tracked = heddle.linear(x, w, bias, "relu")
            plain = heddle.linear(x, w.detach(), bias, "relu")
        for _ in range(2):
            x.normal_()
            graph.replay()
            self.assert_close(plain, reference(x, w.detach(), bias, "relu"))
            self.assert_same(tracked.detach(), plain)

    def test_first_call_of_a_compiled_function(self) -> None:
        a, b, padded, x = randn(40, K), randn(K, N), floats(40, 80), floats(300)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            up, down = heddle.compile(MIXED).mixed(a, b, padded[:, :N], x, 0.5)
        for _ in range(2):
            for tensor in (a, padded, x):
                tensor.normal_()
            expected = padded.double()
            expected[:, :N] += reference(a, b.T)
            graph.replay()
            self.assert_close(padded, expected)
            self.assert_same(torch.cat([up, down]), torch.cat([x + 0.5, x - 0.5]))
