"""Exported blocks of real models against PyTorch."""

import functools

from bench.blocks import SOURCES
from bench.blocks.check import TOLERANCE, Block

from .support import GpuTest


class Blocks(GpuTest):
    def run_block(self, name: str, dynamic_size: int = 1000) -> None:
        ours, eager = Block(name, dynamic_size).measure_errors()
        self.assertLessEqual(ours, TOLERANCE * eager)

    def test_attention_at_other_lengths(self) -> None:
        for length in (1, 2, 77, 128, 2049):
            with self.subTest(length):
                self.run_block("dyn_attn", length)


for path in SOURCES:
    setattr(Blocks, f"test_{path.stem}", functools.partialmethod(Blocks.run_block, path.stem))
