"""Functions with more in them than GEMMs."""

import torch

import heddle

from . import mlp
from .support import GpuTest, load, load_unused, randn


class WholeFunctions(GpuTest):
    def test_mlp_from_torch_mlir(self) -> None:
        model = mlp.make_model().cuda()
        x = randn(*mlp.INPUT_SHAPE, dtype=torch.float16)
        found = load("mlp").main(x)
        with torch.no_grad():
            torch.testing.assert_close(found, model(x), rtol=2e-3, atol=2e-3)
            exact = model.double()(x.double())
        self.assertLess((found - exact).norm(), 2e-3 * exact.norm())

    def test_first_call_with_constants_and_scratch_inside_a_graph(self) -> None:
        function = load_unused("mlp").main
        x = randn(*mlp.INPUT_SHAPE, dtype=torch.float16)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = function(x)
        for _ in range(2):
            x.normal_()
            graph.replay()
            self.assert_same(result, load("mlp").main(x))

    def test_constant_weights(self) -> None:
        x = randn(77, 8)
        sums = x.double() @ torch.arange(1.0, 9, device="cuda").double()
        expected = torch.stack([sums + 0.5, 0.25 - sums], 1)
        self.assert_close(load("whole").constant_weights(x), expected)

    def test_shape_guard(self) -> None:
        a, b, c = randn(70, 45), randn(45, 33), randn(70, 33, dtype=torch.float32)
        self.assert_close(load("whole").guarded(a, b, c), a.double() @ b.double() + c)
        self.assert_same(load("whole").guarded(a, b[1:].clone(), c), -c)

    def test_dynamic_sizes_of_over_2_31_elements_large(self) -> None:
        a, b = randn(65544, 9), randn(9, 32777)
        found = load("whole").guarded(a, b, torch.ones(65544, 32777, device="cuda"))
        for rows in (slice(0, 256), slice(-256, None)):
            self.assert_close(found[rows], a[rows].double() @ b.double() + 1)

    def test_views_that_overlap_only_at_run_time(self) -> None:
        rows = randn(256, 64, dtype=torch.float16)
        before = rows.clone()
        with self.assertRaisesRegex(heddle.HeddleError, "overlaps its operand 0"):
            load("whole").within_one_buffer(rows, 10, 73)
        with self.assertRaisesRegex(heddle.HeddleError, "out of bounds|out-of-bounds"):
            load("whole").within_one_buffer(rows, 10, 193)
        self.assert_same(rows, before)
        load("whole").within_one_buffer(rows, 10, 74)
        a = before[10:74].double()
        self.assert_close(rows[74:138], a @ a + before[74:138])

    def test_tensor_boundaries(self) -> None:
        a, b, c = randn(72, 40), randn(40, 24), randn(72, 24, dtype=torch.float32)
        expected = a.double() @ b.double() + c
        load("whole").boundaries(a, b, c)
        self.assert_close(c, expected)

    def test_softmax_after_a_product(self) -> None:
        q, k, mask = randn(72, 40) / 4, randn(40, 72), randn(72, 72, dtype=torch.float32)
        expected = (q.double() @ k.double() + mask).softmax(1)
        self.assert_close(load("whole").attention_weights(q, k, mask), expected)
