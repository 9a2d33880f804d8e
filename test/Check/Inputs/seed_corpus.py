"""Cuts PTX from standard input into one file for each kernel, in the given folder."""

import re
import sys
from pathlib import Path

start, *kernels = re.split(r"(?=\.visible \.entry)", re.sub(r"//.*", "", sys.stdin.read()))
for index, kernel in enumerate(kernels):
    Path(sys.argv[1], f"seed{index}").write_text(re.sub(r"\s+", " ", start + kernel))
