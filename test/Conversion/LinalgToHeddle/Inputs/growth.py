"""Prints how matching's time grows from 200 GEMMs to 1600, which linear growth makes 8."""

import resource
import subprocess
from collections.abc import Callable

MATMUL = "linalg.matmul ins(%a, %b : !m, !m)"


def subviews(count: int) -> str:
    whole = f"memref<{64 * count}x64xf32>"
    text = f"!m = memref<64x64xf16>\nfunc.func @f(%a: !m, %b: !m, %c: {whole}, %z: f32) {{\n"
    for i in range(count):
        part = f"memref<64x64xf32, strided<[64, 1], offset: {4096 * i}>>"
        text += f"%c{i} = memref.subview %c[{64 * i}, 0] [64, 64] [1, 1] : {whole} to {part}\n"
        text += f"linalg.fill ins(%z : f32) outs(%c{i} : {part})\n{MATMUL} outs(%c{i} : {part})\n"
    return text + "return\n}"


def tensors(count: int) -> str:
    types = ", ".join(["!m"] * count)
    text = f"!m = tensor<64x64xf16>\nfunc.func @f(%a: !m, %b: !m, %c: !m) -> ({types}) {{\n"
    text += "".join(f"%y{i} = {MATMUL} outs(%c : !m) -> !m\n" for i in range(count))
    return text + f"return {', '.join(f'%y{i}' for i in range(count))} : {types}\n}}"


def chain(count: int) -> str:
    text = "!m = tensor<64x64xf16>\nfunc.func @f(%y0: !m, %b: !m, %c: !m) -> !m {\n"
    for i in range(count):
        text += f"%s{i} = linalg.matmul ins(%y{i}, %b : !m, !m) outs(%c : !m) -> !m\n"
        text += f"%y{i + 1} = arith.addf %s{i}, %y{i} : !m\n"
    return text + f"return %y{count} : !m\n}}"


def selects(count: int) -> str:
    text = "!m = memref<64x64xf32>\nfunc.func @f(%x0: !m, %y0: !m, %c: !m, %p: i1) {\n"
    for i in range(count):
        text += f"%x{i + 1} = arith.select %p, %x{i}, %y{i} : !m\n"
        text += f"%y{i + 1} = arith.select %p, %y{i}, %x{i} : !m\n"
    return text + f"linalg.matmul ins(%x{count}, %y{count} : !m, !m) outs(%c : !m)\nreturn\n}}"


def measure(make: Callable[[int], str], count: int) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = ["heddle-opt", "--heddle-match-gemm"]
    assert "linalg.matmul" not in subprocess.check_output(command, input=make(count), text=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


for make in (subviews, tensors, chain, selects):
    growth = measure(make, 1600) / measure(make, 200)
    print(f"{make.__name__}: {'linear' if growth < 16 else 'steep'} ({growth:.1f})")
