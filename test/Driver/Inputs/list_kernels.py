"""Prints the kind of each kernel that each FILE compiles to."""

import subprocess
import sys
from pathlib import Path


def get_kind(kernel: str) -> str:
    if "wgmma.mma_async" in kernel:
        return "wgmma"
    if "cp.async.cg" in kernel:
        return "fma"
    return "pack" if "_pack" in kernel.partition("(")[0] else "plain"


for path in sys.argv[1:]:
    ptx = subprocess.check_output(["heddle-compile", "--require-gemm", path], text=True)
    print(f"{Path(path).stem}:", *sorted(map(get_kind, ptx.split(".visible .entry")[1:])))
