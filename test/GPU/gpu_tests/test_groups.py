"""Grouped GEMMs against float64."""

import itertools
import random

import torch
from torch.nn import functional

from .group_cases import SEPARATE, STACKED, STACKED_K, STACKED_N
from .support import GpuTest, Guarded, load, randn


class Groups(GpuTest):
    def test_separate_products(self) -> None:
        for name, (sizes, _, _) in SEPARATE.items():
            for _ in range(2):
                groups = [
                    (randn(m, k), randn(n, k), Guarded((m, n), torch.bfloat16)) for m, n, k in sizes
                ]
                load(f"group_{name}").layer(*(x for a, w, d in groups for x in (a, w, d.tensor)))
                with self.subTest(name):
                    for a, w, d in groups:
                        self.assert_close(d.tensor, a.double() @ w.double().T)
                        self.assertTrue(d.is_intact())

    def run_stacked(self, rows: int, ends: list[int]) -> None:
        x, w = randn(rows, STACKED_K), randn(len(ends), STACKED_N, STACKED_K)
        bounds = list(
            itertools.accumulate(ends, lambda last, end: min(max(last, end), rows), initial=0)
        )
        for name in STACKED:
            y = Guarded((rows, STACKED_N), torch.bfloat16)
            load(name).layer(
                x, w.mT, torch.tensor(ends, dtype=torch.int32, device="cuda"), y.tensor
            )
            for weight, first, end in zip(w, bounds, bounds[1:], strict=False):
                self.assert_close(y.tensor[first:end], x[first:end].double() @ weight.double().T)
            self.assertTrue(y.tensor[bounds[-1] :].isnan().all() and y.is_intact())

    def test_stacked_rows(self) -> None:
        rng = random.Random(0)
        for count, most in ((1, 500), (8, 3000), (300, 40)):
            ends = list(
                itertools.accumulate(
                    rng.choice((0, rng.randint(1, most), most)) for _ in range(count)
                )
            )
            self.run_stacked(ends[-1], ends)

    def test_ends_out_of_order_or_range(self) -> None:
        for ends in ([], [0, 0], [100, 50, 200], [-5, 70, 2**31 - 1, 10], [-(2**31), 1000, 1001]):
            self.run_stacked(300, ends)
        self.run_stacked(0, [5, 9])

    def test_gated_experts_with_their_own_bias(self) -> None:
        ends = [70, 70, 203, 400]
        x, gate, up = randn(400, 136) / 8, randn(4, 136, 264), randn(4, 136, 264)
        bias, y = randn(4, 264), randn(400, 264)
        on_device = torch.tensor(ends, dtype=torch.int32, device="cuda")
        load("experts").experts(x, gate, up, on_device, bias[:, None].expand(4, 400, 264), y)
        for g, (first, end) in enumerate(itertools.pairwise([0, *ends])):
            rows = x[first:end].double()
            opening = functional.silu(rows @ gate[g].double() + bias[g])
            self.assert_close(y[first:end], opening * (rows @ up[g].double()))

    def test_projections_of_one_tensor(self) -> None:
        x, weights = randn(72, 136), [randn(136, n) for n in (264, 64, 64)]
        biases = [randn(72, n, dtype=torch.float32) for n in (264, 64, 64)]
        results = load("experts").projections(x, *weights, *biases)
        for found, w, bias in zip(results, weights, biases, strict=True):
            self.assert_close(found, x.double() @ w.double() + bias)
