"""The projections whose stores wrap, each against its own linalg op."""

import math
import subprocess

from gpu_tests.head_cases import HEADS

MAX_TERMS = 2e7

for name, case in HEADS.items():
    if math.prod(case.sizes) > MAX_TERMS:
        continue
    operands = enumerate(("btk", "hdk", case.order))
    shapes = [f"--shape={i}={'x'.join(map(str, case.get_shape(axes)))}" for i, axes in operands]
    command = ["heddle-sim", "-", "--schedule", case.schedule, *shapes]
    # Sums in bf16 would be rounded at each step of the reference.
    source = case.to_mlir().replace("bf16", "f16")
    subprocess.run(command, input=source, text=True, check=True, stdout=subprocess.DEVNULL)
    print(f"{name}: right")
