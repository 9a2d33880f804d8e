"""The hand-written modules of inputs/."""

import subprocess
import sys

import torch

from . import LIBRARIES
from .support import GpuTest, Guarded, load, randn


class Functions(GpuTest):
    def test_two_layers_with_scratch_memory(self) -> None:
        x, first, second = randn(200, 136), randn(136, 264), randn(264, 72)
        hidden = load("layers").first_layer(x, first)
        self.assert_close(hidden, x.double() @ first.double())
        result = load("layers").two_layers(x, first, second)
        self.assert_close(result, hidden.double() @ second.double())

    def test_several_results(self) -> None:
        x, w = randn(200, 136), randn(136, 264)
        wide, narrow, again, same = load("layers").main(x, w)
        self.assert_close(wide, x.double() @ w.double())
        self.assertTrue(torch.equal(narrow, wide.bfloat16()))
        self.assertTrue(torch.equal(again, wide))
        self.assertTrue(torch.equal(same, x))

    def test_blocks_of_one_buffer_in_a_loop(self) -> None:
        a, b = randn(136, 128, dtype=torch.float16), randn(64, 72, dtype=torch.float16)
        c = Guarded((136, 152), torch.float32)
        expected = c.tensor.normal_().double()
        expected[:, 80:] += 3 * a[:, 64:].double() @ b.double()
        self.assertIsNone(load("views").accumulate(a, b, c.tensor, 3))
        self.assert_close(c.tensor, expected)
        self.assertTrue(c.is_intact())

    def test_tensors_that_are_read_after_an_update(self) -> None:
        x, patch = randn(64, 64) / 8, randn(8, 64, dtype=torch.float32)
        square = x.double() @ x.double()
        patched, twice = load("reuse").patched(x, patch)
        self.assert_close(patched, torch.cat([patch.double(), square[8:]]))
        self.assert_close(twice, 2 * square)

    def test_loop_that_carries_a_result(self) -> None:
        x = randn(64, 64) / 8
        before = x.clone()
        result = load("reuse").repeated(x, x, 1.5, 4)
        self.assert_close(result, 1.5 + 4 * (x.double() @ x.double()))
        self.assertTrue(torch.equal(x, before))

    def test_epilogue_of_two_products(self) -> None:
        x, gate, up, bias = randn(200, 136), randn(136, 264), randn(264, 136), randn(264)
        result = Guarded((200, 264), torch.bfloat16)
        load("gated").gated(x, gate, up.T, bias.expand(200, 264), 0.125, result.tensor)
        opening = (0.125 * (x.double() @ gate.double()) + bias.double()).tanh()
        self.assert_close(result.tensor, opening * (x.double() @ up.double().T))
        self.assertTrue(result.is_intact())

    def test_hand_written_roles(self) -> None:
        a, b = randn(3, 64, 96), randn(96, 64)
        first, second = (torch.full((3, 64, 64), torch.nan, device="cuda") for _ in range(2))
        load("roles").batched(a, b, first, second)
        self.assert_close(first, a.double() @ b.double())
        self.assert_close(second, -(a.double() @ b.double()))

    def test_older_chip_runs_through_its_ptx(self) -> None:
        values = randn(300, dtype=torch.float32)
        expected = (values.double() * 0.5).exp()
        load("portable").scaled_exp(values, 0.5)
        self.assert_close(values, expected)

    def test_kernel_with_an_assigned_split(self) -> None:
        rows, factors = randn(256, 176, dtype=torch.float32), randn(128, dtype=torch.float32)
        expected = rows * factors.repeat(2)[:, None]
        load("assigned").scale(rows, factors)
        self.assertTrue(torch.equal(rows, expected))

    def test_demo(self) -> None:
        command = [sys.executable, "-m", "heddle.demo", str(LIBRARIES / "demo.so")]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.assertRegex(output, r": right, relative error .*\ntime: ")
