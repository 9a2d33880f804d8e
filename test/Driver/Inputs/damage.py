"""Compiles FILE many times, each with one byte changed, and counts the outcomes."""

import random
import subprocess
import sys
from pathlib import Path

rng = random.Random(0)
refused = crashed = 0
for _ in range(60):
    data = bytearray(Path(sys.argv[1]).read_bytes())
    data[rng.randrange(len(data))] = rng.randrange(256)
    run = subprocess.run(["heddle-compile", "-"], input=data, capture_output=True, timeout=60)
    if run.returncode == 1 and b"error" in run.stderr:
        refused += 1
    elif run.returncode != 0:
        crashed += 1
print(f"{refused} refused, {crashed} crashed")
