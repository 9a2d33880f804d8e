"""What docs/numerics.md promises."""

import torch

from .support import GpuTest, load, randn


class Numerics(GpuTest):
    def setUp(self) -> None:
        super().setUp()
        self.library = load("numerics")

    def test_fp8_sums_keep_their_bits_over_a_long_k(self) -> None:
        # With one sign throughout, sums that stayed in the tensor cores would stop growing.
        a, b = (torch.rand(136, 65536, device="cuda").to(torch.float8_e4m3fn) for _ in range(2))
        found = self.library.fp8(a, b, torch.zeros(136, 136, device="cuda"))
        torch.testing.assert_close(found.double(), a.double() @ b.double().T, rtol=1e-3, atol=0)

    def test_tf32_rounds_to_nearest(self) -> None:
        a = torch.tensor([[1 + 3 * 2**-12, 0, 0, 0], [1 + 2**-12, 0, 0, 0]], device="cuda")
        found = self.library.tf32(a, torch.ones(1, 4, device="cuda"), a.new_zeros(2, 1))
        self.assertEqual(found.tolist(), [[1 + 2**-10], [1]])

    def test_unsigned_bytes_are_exact(self) -> None:
        a, b = (torch.randint(256, (n, 30001), device="cuda").byte() for n in (70, 45))
        found = self.library.unsigned_bytes(a, b, a.new_zeros(70, 45, dtype=torch.int32))
        self.assert_same(found, (a.double() @ b.double().T).int())

    def test_fp8_conversions(self) -> None:
        every = torch.arange(-(2**15), 2**15, device="cuda").short().view(torch.float16).float()
        x = torch.cat([every, every.nextafter(every * 2), every.nextafter(every / 2)])
        e4m3, e5m2 = self.library.to_fp8(x)
        # What rounds above the largest e4m3 is NaN. PyTorch's versions differ on that.
        expected = x.clamp(-448, 448).to(e4m3.dtype).float().where(x.abs() <= 464, torch.nan)
        self.assert_same(e4m3.float(), expected)
        self.assert_same(e5m2.float(), x.to(e5m2.dtype).float())
        narrow = [torch.arange(256, device="cuda").byte().view(y.dtype) for y in (e4m3, e5m2)]
        for found, given in zip(self.library.from_fp8(*narrow), narrow, strict=True):
            self.assert_same(found, given.float())

    def test_math_functions_and_directed_rounding(self) -> None:
        a, b = (randn(136, 64).round() * 64 for _ in range(2))
        sums = a.double() @ b.double().T
        cosine, power, cut = self.library.functions(a, b)
        torch.testing.assert_close(cosine.double(), sums.cos(), rtol=3e-7, atol=0)
        torch.testing.assert_close(power.double(), sums.abs() ** cosine.double(), rtol=6e-7, atol=0)
        self.assert_same(cut.float(), (power.view(torch.int32) & -(2**16)).view(torch.float32))
