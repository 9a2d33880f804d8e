"""Measures what it takes heddle-compile to turn one GEMM, and many, into a cubin, and a
model into a library."""

from __future__ import annotations

import re
import resource
import statistics
import tempfile
import time
from pathlib import Path

from heddle._jobs import Job
from heddle._problem import Gemm

RUNS = 11


def measure(source: str, runs: int, output: str = "gemm.cubin") -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            start = time.perf_counter()
            Job(source, Path(folder) / output).run().check_returncode()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def write_module(count: int) -> str:
    """Different GEMMs, with the same ten kinds in every ten."""
    gemms = (Gemm(256 * (1 + i % 10), 4096, 512 + 64 * i) for i in range(count))
    return "".join(gemm.to_mlir().replace("@gemm", f"@gemm{i}") for i, gemm in enumerate(gemms))


def write_llama(layers: int) -> str:
    """The exported block several times over, each with weights of its own."""
    block = (Path(__file__).with_name("blocks") / "llama_prefill.mlir").read_text()
    block = block.replace("func.func @main", "func.func private @layer").rstrip().removesuffix("}")
    x, *weights, _ = re.findall(r"tensor<\w+>", block.partition("@layer")[2].partition("{")[0])
    arguments, calls = [f"%x0: {x}"], []
    for layer in range(layers):
        names = [f"%w{layer}_{index}" for index in range(len(weights))]
        arguments += [f"{name}: {type_}" for name, type_ in zip(names, weights, strict=True)]
        signature = f"({', '.join([x, *weights])}) -> {x}"
        calls.append(f"%x{layer + 1} = call @layer(%x{layer}, {', '.join(names)}) : {signature}")
    body = "\n".join([*calls, f"return %x{layers} : {x}"])
    return f"{block}func.func @main({', '.join(arguments)}) -> {x} {{\n{body}\n}}\n}}\n"


def main() -> None:
    seconds = measure(Gemm(4096, 4096, 4096).to_mlir(), RUNS)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"one GEMM: {seconds:.2f} s (median of {RUNS}), {megabytes:.0f} MB at most")
    few, many = (measure(write_module(count), 3) for count in (10, 100))
    print(f"10 GEMMs: {few:.1f} s; 100 GEMMs: {many:.1f} s, {many / few:.1f} times as long")
    one, four = (measure(write_llama(layers), 3, "llama.so") for layers in (1, 4))
    print(f"Llama, 1 layer: {one:.1f} s; 4 layers: {four:.1f} s, {four / one:.2f} times as long")


if __name__ == "__main__":
    main()
