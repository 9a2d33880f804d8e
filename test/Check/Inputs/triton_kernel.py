"""The source of triton.ptx. Run it with Triton 3.6 to print that; it needs no GPU."""

import os

os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def product(a, b, c, m, n, k):  # noqa: ANN001, ANN201
    lhs = tl.make_tensor_descriptor(a, [m, k], [k, 1], [128, 32])
    rhs = tl.make_tensor_descriptor(b, [n, k], [k, 1], [64, 32])
    out = tl.make_tensor_descriptor(c, [m, n], [n, 1], [128, 64])
    across = tl.cdiv(n, 64)
    for tile in tl.range(tl.program_id(0), tl.cdiv(m, 128) * across, 132, warp_specialize=True):
        row, column = tile // across * 128, tile % across * 64
        sums = tl.zeros((128, 64), tl.float32)
        for step in range(tl.cdiv(k, 32)):
            sums = tl.dot(lhs.load([row, step * 32]), rhs.load([column, step * 32]).T, sums)
        out.store([row, column], sums.to(tl.float16))


types = dict.fromkeys("abc", "*fp16") | dict.fromkeys("mnk", "i32")
options = {"num_warps": 4, "num_stages": 2}
kernel = triton.compile(ASTSource(product, types), GPUTarget("cuda", 90, 32), options)
print(kernel.asm["ptx"], end="")
