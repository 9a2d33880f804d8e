"""Kernels written in the dialect, whose products feed each other through shared memory."""

import torch

from .chain_cases import CHAINS, SIZE
from .support import GpuTest, Guarded, load


def draw(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    """Small integers, whose sums are exact in any order."""
    return torch.randint(-2, 3, shape, device="cuda").to(dtype)


class Chains(GpuTest):
    def test_the_tutorial(self) -> None:
        chained = load("chained").chained
        w1, bias, w2 = draw(256, 512), draw(512), draw(512, 128)
        for rows in (0, 1, 80, 50_001):
            x, y = draw(rows, 256), Guarded((rows, 128), torch.bfloat16)
            chained(x, w1, bias, w2, y.tensor)
            hidden = (x.double() @ w1.double() + bias).relu().bfloat16()
            self.assert_same(y.tensor, (hidden.double() @ w2.double()).float().bfloat16())
            self.assertTrue(y.is_intact())

    def test_stores_into_tiles(self) -> None:
        for name, chain in CHAINS.items():
            with self.subTest(name):
                dtype = torch.float16 if chain.type == "f16" else torch.bfloat16
                a, b, c = (draw(SIZE, SIZE, dtype=dtype) for _ in range(3))
                y = torch.full((SIZE, SIZE), torch.nan, device="cuda")
                load(name).chain(a, b, c, y)
                middle = (a.double() @ b.double()).to(dtype)
                self.assert_same(y.double(), middle.double() @ c.double())

    def test_clusters_that_wait_for_each_others_sums(self) -> None:
        a, b = draw(64, 256, dtype=torch.float16), draw(256, 64, dtype=torch.float16)
        c = torch.full((64, 64), torch.nan, device="cuda")
        load("shared_sums").gemm(a, b, c)
        self.assert_same(c.double(), a.double() @ b.double())
