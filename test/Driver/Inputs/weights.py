"""Compiles a layer with constant weights, and prints the memory that each of their bytes takes."""

import os
import resource
import subprocess
from pathlib import Path

LARGE = 64 << 20


def compile_weights(size: int, as_resource: bool, output: str) -> int:
    """Returns the most bytes that any child has held so far."""
    digits = os.urandom(1 << 16).hex()
    w = f"tensor<{size // 8192}x4096xf16>"
    x, y = f"tensor<8x{size // 8192}xf16>", "tensor<8x4096xf16>"
    head = f"func.func @f(%x: {x}, %y: {y}) -> {y} {{\n%w = arith.constant "
    body = f" : {w}\n%z = linalg.matmul ins(%x, %w : {x}, {w}) outs(%y : {y}) -> {y}\n"
    body += f"return %z : {y}\n}}\n"
    before, after = f'{head}dense<"0x', f'">{body}'
    if as_resource:
        before = f'{head}dense_resource<w>{body}{{-# dialect_resources: {{builtin: {{w: "0x04000000'
        after = '"}} #-}\n'
    with open("layer.mlir", "w") as file:
        file.writelines([before, *[digits] * (size >> 16), after])
    subprocess.run(["heddle-compile", "layer.mlir", "-o", output], check=True)
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    assert Path(output).read_bytes().count(bytes.fromhex(digits)) == size >> 16
    Path(output).unlink()
    return peak


base = compile_weights(1 << 16, True, "layer.so")
for as_resource, output in ((True, "layer.so"), (False, "layer.so"), (True, "layer.o")):
    print(f"{(compile_weights(LARGE, as_resource, output) - base) / LARGE:.2f} bytes")
