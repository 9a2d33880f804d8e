"""What makes kernels fast, and must not change their results."""

import torch
from torch.nn import functional

from heddle._tensors import get_dtype

from .head_cases import HEADS
from .support import GpuTest, load, load_unused, randn


class SpeedFeatures(GpuTest):
    def test_one_function_for_all_sizes(self) -> None:
        layer = load("dynamic").layer
        for m in (0, 1, 16, 50, 130, 700, 5000):
            for n, k in ((8, 8), (77, 45), (520, 16384), (4096, 4096), (9000, 264)):
                a, w = randn(m, k), randn(n, k)
                self.assert_close(layer(a, w), a.double() @ w.double().T)

    def test_a_split_gives_the_same_bits_on_busy_streams(self) -> None:
        gemm = load("split_last_wave").gemm
        a, b = randn(1544, 712), randn(1544, 712)
        expected = gemm(a, b)
        torch.cuda.synchronize()
        streams = [torch.cuda.Stream(priority=-(index % 3)) for index in range(8)]
        results = []
        for stream in streams * 25:
            with torch.cuda.stream(stream):
                results.append(gemm(a, b))
        torch.cuda.synchronize()
        self.assertTrue(all(torch.equal(result, expected) for result in results))

    def test_graphs_have_workspaces_of_their_own(self) -> None:
        gemm = load_unused("split_8_steps").gemm
        for _ in range(3):
            graphs = []
            for _ in range(4):
                a, b, graph = randn(200, 512), randn(136, 512), torch.cuda.CUDAGraph()
                with torch.cuda.graph(graph):
                    results = [gemm(a, b) for _ in range(10)]
                graphs.append((graph, torch.cuda.Stream(), a, b, results))
            torch.cuda.synchronize()
            for graph, stream, *_ in graphs * 20:
                with torch.cuda.stream(stream):
                    graph.replay()
            torch.cuda.synchronize()
            for _, _, a, b, results in graphs:
                self.assert_close(results[0], a.double() @ b.double().T)
                self.assertTrue(all(torch.equal(result, results[0]) for result in results))

    def test_an_early_start_waits_for_its_inputs(self) -> None:
        layer = load("dynamic").layer
        # Each call moves the columns on by one, and overwrites what the last one read.
        shift = torch.eye(512, dtype=torch.bfloat16, device="cuda").roll(1, 0)
        x = randn(256, 512)
        buffers = [x.clone(), torch.empty_like(x)]
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for index in range(100):
                layer(buffers[index % 2], shift, out=buffers[1 - index % 2])
        graph.replay()
        self.assert_same(buffers[0], x.roll(100, 1))

    def test_activations_on_every_f16(self) -> None:
        x = torch.arange(-(2**15), 2**15, device="cuda").short().view(torch.float16)
        zeros = x.new_zeros(2**16, 8)
        for name in ("gelu", "silu"):
            found = load(name).layer(zeros[:1], zeros, x)[0]
            # The formulas of the IR, which give NaN for minus infinity.
            expected = getattr(functional, name)(x.double()).where(x != -torch.inf, torch.nan)
            error = (found - expected).abs() - expected.abs() * 2**-11
            self.assertLess(error[expected.isfinite()].max(), 2e-6)
            self.assert_same(found[~x.isfinite()].double(), expected[~x.isfinite()])

    def test_wide_loads_of_a_residual(self) -> None:
        a, w, bias, residual = randn(301, 72), randn(328, 72), randn(328), randn(301, 328)
        expected = a.double() @ w.double().T + bias + residual
        self.assert_close(load("residual").layer(a, w, bias, residual), expected)

    def test_results_that_are_laid_out_by_heads(self) -> None:
        for name, case in HEADS.items():
            x, w = (randn(*case.get_shape(axes)) for axes in ("btk", "hdk"))
            added = randn(*case.get_shape(case.order), dtype=get_dtype(case.element))
            expected = torch.einsum(f"btk,hdk->{case.order}", x.double(), w.double()) + added
            # The matrices after the last must stay as they are.
            whole = torch.full((3, *added.shape), torch.nan, dtype=added.dtype, device="cuda")
            with self.subTest(name):
                self.assert_close(load(name).layer(x, w, added, out=whole[1]), expected)
                self.assertTrue(whole[::2].isnan().all())
