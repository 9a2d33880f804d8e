"""The smaller ones of the generated layers or functions, each against its own linalg ops."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from gpu_tests.generated import draw, draw_function

MAX_ELEMENTS = 30_000
KIND, COUNT = sys.argv[1:]


def simulate(seed: int) -> bool | None:
    """None if the layer is too large, or needs no kernel."""
    program = {"layers": draw, "functions": draw_function}[KIND](seed)
    options = [x for x in program.options if not x.startswith(("--require", "--max-kernels"))]
    for index, argument in enumerate(program.arguments):
        if argument.shape and math.prod(argument.shape) > MAX_ELEMENTS:
            return None
        if argument.shape:
            options.append(f"--shape={index}={'x'.join(map(str, argument.shape))}")
        if argument.value is not None:
            options.append(f"--values={index}={argument.value}")
    command = ["heddle-sim", "-", f"--seed={seed}", *options]
    result = subprocess.run(command, input=program.to_mlir(), capture_output=True, text=True)
    if "nothing to simulate" in result.stderr:
        return None
    if result.returncode != 0:
        print(f"seed {seed}: {result.stderr}")
    return result.returncode == 0


with ThreadPoolExecutor(os.cpu_count()) as pool:
    outcomes = list(pool.map(simulate, range(int(COUNT))))
print(f"{outcomes.count(True)} right, {outcomes.count(False)} wrong")
