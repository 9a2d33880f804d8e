"""Kernels that are launched without a compiled library."""

import ctypes
import json
import subprocess
from typing import Any

import torch
from launch import Program

from bench.blocks.check import TOLERANCE, Block
from heddle import Function
from heddle._library import open_library

from . import LIBRARIES
from .build_programs import BLOCK, PROGRAMS
from .group_cases import SEPARATE
from .support import GpuTest, load, randn


def load_described(library: str, name: str) -> Function:
    """A function whose arguments are checked as usual, and that the manifest then launches."""
    path = LIBRARIES / library
    program = Program(
        path.with_suffix(".cubin").read_bytes(), json.loads(path.with_suffix(".json").read_text())
    )
    entry = open_library(path.with_suffix(".so"))[name]

    class Described:
        def __getattr__(self, attribute: str) -> Any:
            return getattr(entry, attribute)

        def __call__(self, *values: Any) -> None:
            numbers = [x.value if isinstance(x, ctypes.c_int64) else x for x in values]
            program.call(name, numbers[:-1], numbers[-1])

    return Function(Described())


class Manifests(GpuTest):
    def test_a_fused_layer(self) -> None:
        a, w, bias, residual = randn(301, 72), randn(328, 72), randn(328), randn(301, 328)
        found = load_described("residual", "layer")(a, w, bias, residual)
        self.assert_close(found, a.double() @ w.double().T + bias + residual)

    def test_dynamic_sizes(self) -> None:
        torch.zeros(1, device="cuda")
        layer = load_described("dynamic", "layer")
        for m, n, k in ((0, 8, 8), (50, 77, 45), (130, 64, 0), (5000, 4096, 264)):
            a, w = randn(m, k), randn(n, k)
            self.assert_close(layer(a, w), a.double() @ w.double().T)

    def test_a_split(self) -> None:
        a, b, c = randn(4104, 248), randn(4104, 264), randn(248, 264, dtype=torch.float32)
        expected = a.double().T @ b.double() + c
        load_described("split_in_3", "gemm")(a, b, c)
        self.assert_close(c, expected)

    def test_a_group(self) -> None:
        members = [(randn(m, k), randn(n, k), randn(m, n)) for m, n, k in SEPARATE["clusters"][0]]
        load_described("group_clusters", "layer")(*(x for member in members for x in member))
        for a, w, d in members:
            self.assert_close(d, a.double() @ w.double().T)

    def test_constants_and_plain_kernels(self) -> None:
        x = randn(4, 50, 64, dtype=torch.float16)
        self.assert_same(load_described("mlp", "main")(x), load("mlp").main(x))


class Programs(GpuTest):
    def test_pipeline_output_with_the_runtime_library(self) -> None:
        for name in PROGRAMS:
            with self.subTest(name):
                result = subprocess.run(
                    [LIBRARIES / f"program_{name}"], capture_output=True, timeout=60
                )
                self.assertEqual((result.returncode, result.stderr), (0, b""))

    def test_block_from_stock_mlir_opt(self) -> None:
        function = ctypes.CDLL(str(LIBRARIES / "stock_block.so"))._mlir_ciface_main
        driver = ctypes.CDLL("libcuda.so.1")

        def describe(x: torch.Tensor) -> ctypes.Array[ctypes.c_int64]:
            fields = [x.data_ptr(), x.data_ptr(), 0, *x.shape, *x.stride()]
            return (ctypes.c_int64 * len(fields))(*fields)

        def call(*arguments: torch.Tensor, out: torch.Tensor) -> None:
            result = describe(out)
            function(result, *map(describe, arguments))
            allocated, aligned = map(ctypes.c_void_p, result[:2])
            target, size = ctypes.c_void_p(out.data_ptr()), ctypes.c_size_t(out.nbytes)
            self.assertEqual(driver.cuMemcpyDtoD_v2(target, aligned, size), 0)
            torch.cuda.synchronize()
            self.assertEqual(driver.cuMemFree_v2(allocated), 0)

        block = Block(BLOCK)
        block.compiled = call
        ours, theirs = block.measure_errors()
        self.assertLessEqual(ours, TOLERANCE * theirs)
