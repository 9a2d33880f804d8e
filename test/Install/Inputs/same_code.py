"""Checks that two compilers make the same object of inputs of every kind."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpu_tests import FORMS, INPUTS

COMPILERS = sys.argv[1:]
PTXAS = json.loads(subprocess.check_output([COMPILERS[-1], "--print-tools"]))["ptxas"]


def is_same(path: Path) -> bool:
    options = [path, "--emit=object", "--max-kernels=1", f"--ptxas={PTXAS}"]
    first, second = (subprocess.run([x, *options], capture_output=True) for x in COMPILERS)
    if (first.returncode, first.stdout) == (second.returncode, second.stdout):
        return True
    print(f"{path} differs: {second.stderr.decode()}")
    return False


with ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit(not all(list(pool.map(is_same, [*FORMS.rglob("*.mlir"), *INPUTS.glob("*.mlir")]))))
