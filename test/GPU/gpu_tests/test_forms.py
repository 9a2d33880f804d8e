"""The front ends' GEMMs of forms/, each against a reference that follows its roundings."""

import math

import torch
from torch.nn import functional

from .support import GpuTest, load, randn

M, N, K = 256, 512, 1024


def halves(*shape: int) -> torch.Tensor:
    """Multiples of 1/8, whose sums are exact. So both sides round the very same numbers."""
    return torch.randint(-3, 4, shape, device="cuda").half() / 8


def floats(*shape: int) -> torch.Tensor:
    return randn(*shape, dtype=torch.float32)


def integers(*shape: int) -> torch.Tensor:
    return torch.randint(-128, 128, shape, dtype=torch.int8, device="cuda")


def product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a.double() @ b.double()


class Forms(GpuTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_form = load(self._testMethodName.removeprefix("test_")).main_gemm
        self.a, self.b = randn(M, K, dtype=torch.float16), randn(K, N, dtype=torch.float16)

    def test_batch_reduce_matmul(self) -> None:
        a, b, c = randn(4, M, 256), randn(4, 256, N), floats(M, N)
        self.assert_close(self.run_form(a, b, c), product(a, b).sum(0) + c)

    def test_contract_elementwise(self) -> None:
        bias = floats(N)
        expected = (product(self.a, self.b) + bias).relu()
        self.assert_close(self.run_form(self.a, self.b, bias), expected)

    def test_extf_prologue_transposed_result(self) -> None:
        self.assert_close(self.run_form(self.a, self.b), product(self.a, self.b).T)

    def test_fp8_row_col_scales(self) -> None:
        a, w = (halves(rows, K).to(torch.float8_e4m3fn) for rows in (M, N))
        rows, columns = floats(M), floats(N)
        expected = product(a, w.T) * rows[:, None] * columns
        self.assert_close(self.run_form(a, w, rows, columns), expected)

    def test_gated_mlp_two_results(self) -> None:
        a, up = self.a / 32, randn(K, N, dtype=torch.float16)
        result, gate = self.run_form(a, self.b, up)
        self.assert_close(gate, product(a, self.b))
        self.assert_close(result, functional.silu(product(a, self.b)) * product(a, up))

    def test_generic_extf_two_m_dims(self) -> None:
        x, w, bias, skip = halves(4, M, K), halves(N, K), floats(N), halves(4, M, N)
        expected = functional.gelu(product(x, w.T) + bias, approximate="tanh")
        self.assert_close(self.run_form(x, w, bias, skip * 0), expected)
        self.assert_same(
            self.run_form(x, w, bias, skip), self.run_form(x, w, bias, skip * 0) + skip
        )

    def test_int4_grouped_dequant_prologue(self) -> None:
        w, scale, shift = integers(N, 8, 128) & 15, halves(N, 8), halves(N, 8)
        weights = (w.half() - shift[..., None]) * scale[..., None]
        found = self.run_form(self.a.view(M, 8, 128), w, scale, shift)
        self.assert_close(found, product(self.a, weights.view(N, K).T))

    def test_int8_dequant_epilogue(self) -> None:
        a, b, scale = integers(M, K), integers(K, N), floats(N) / 1000
        self.assert_same(self.run_form(a, b, scale), (product(a, b).float() * scale).half())

    def test_matmul_maps_tn_ragged(self) -> None:
        a, b = randn(1000, 264), randn(1000, 520)
        self.assert_close(self.run_form(a, b), product(a.T, b))

    def test_memref_accumulate(self) -> None:
        c = floats(M, N)
        expected = product(self.a, self.b) + c
        self.run_form(self.a, self.b, c)
        self.assert_close(c, expected)

    def test_memref_fill_temp_epilogue(self) -> None:
        bias, result = floats(N), halves(M, N).fill_(math.nan)
        self.run_form(self.a, self.b, bias, result)
        self.assert_close(result, (product(self.a, self.b) + bias).relu())

    def test_memref_unknown_strides(self) -> None:
        def vary(matrix: torch.Tensor) -> list[torch.Tensor]:
            """Plain, transposed, with an odd base, with an odd row stride, and with gaps."""
            rows, columns = matrix.shape
            shifted = matrix.new_empty(rows * columns + 1)[1:].view(rows, columns)
            padded = matrix.new_empty(rows, columns + 1)[:, :columns]
            gaps = matrix.new_empty(rows, 2 * columns)[:, ::2]
            return [
                matrix,
                matrix.T.contiguous().T,
                *(x.copy_(matrix) for x in (shifted, padded, gaps)),
            ]

        for a in [*vary(self.a), self.a[:1].expand(M, K)]:
            for b, c in zip(vary(self.b), vary(floats(M, N)), strict=True):
                self.run_form(a, b, c.fill_(math.nan))
                self.assert_close(c, product(a, b))

    def test_tensor_f16_accumulator(self) -> None:
        self.assert_close(self.run_form(self.a, self.b), product(self.a, self.b))

    def test_tensor_f32_fill(self) -> None:
        a, b = floats(M, K), floats(K, N)
        self.assert_close(self.run_form(a, b), product(a, b))

    def test_torch_addmm_generic_transpose(self) -> None:
        a, w, c = halves(M, K), halves(N, K), randn(M, N, dtype=torch.float16)
        expected = c * 0.375 + product(a, w.T).half() * 1.25
        self.assert_same(self.run_form(a, w, c, 1.25, 0.375), expected)

    def test_torch_dynamic_assert_relu(self) -> None:
        for m, k in ((M, K), (1, 1), (0, 8), (70, 0), (333, 77), (5000, 136)):
            a, b = halves(m, k), halves(k, N)
            self.assert_same(self.run_form(a, b), product(a, b).half().relu())
        with self.assertRaisesRegex(RuntimeError, "inner dimensions differ"):
            self.run_form(self.a, halves(K + 8, N))
        with self.assertRaisesRegex(RuntimeError, "sizes of a GEMM's operands do not agree"):
            self.run_form(self.a, halves(K, N + 8))

    def test_torch_linear_bias_gelu(self) -> None:
        a, w, bias = halves(M, K), halves(N, K), randn(N, dtype=torch.float16)
        x = product(a, w.T).half() + bias
        erf = (x.double() / 1.4140625).half().double().erf().half()
        self.assert_same(self.run_form(a, w, bias), x * ((erf + 1) * 0.5))

    def test_tosa_int8_zero_points(self) -> None:
        a, b = integers(2, M, K), integers(2, K, N)
        sums = product(a.double() + 7, b.double() - 3).long()
        expected = (((sums * 1288490189 + 2**41) >> 42) + 3).clamp(-128, 127)
        self.assert_same(self.run_form(a, b), expected.to(torch.int8))

    def test_tosa_linear_unit_batch(self) -> None:
        a, w, bias = self.a / 16, self.b.T.contiguous(), floats(1, N)
        self.assert_close(self.run_form(a, w, bias), (product(a, self.b) + bias).clamp(0, 6))

    def test_max_plus_semiring(self) -> None:
        expected = (self.a.float()[:, :, None] + self.b.float()).amax(1)
        self.assert_same(self.run_form(self.a, self.b), expected)

    def test_relu_inside_reduction(self) -> None:
        expected = torch.zeros(M, N, device="cuda")
        for column, row in zip(self.a.float().T, self.b.float(), strict=True):
            expected = (expected + column[:, None] * row).relu()
        self.assert_same(self.run_form(self.a, self.b), expected)
