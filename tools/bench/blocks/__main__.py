"""Checks and times the named blocks, or all, against eager PyTorch and torch.compile."""

from __future__ import annotations

import sys

import torch

from heddle._timing import measure

from . import SOURCES
from .check import TOLERANCE, Block


def run_row(name: str) -> bool:
    block = Block(name)
    ours, theirs = block.measure_errors()
    compiled = torch.compile(block.model, dynamic=False)
    contenders = {
        "Heddle": lambda _: block.compiled(*block.arguments),
        "eager": lambda _: block.model(*block.arguments),
        "torch.compile": lambda _: compiled(*block.arguments),
    }
    own, *peers = (1e6 * seconds for seconds in measure(contenders, sets=1).values())
    is_right = ours <= TOLERANCE * theirs
    print(
        f"{name:22} {own:8.1f} {peers[0]:8.1f} {peers[1]:8.1f} {min(peers) / own:6.3f} "
        f"{ours / theirs:6.2f}{'' if is_right else ' WRONG'}",
        flush=True,
    )
    return is_right


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{'block':22} {'Heddle':>8} {'eager':>8} {'compiled':>8} {'ratio':>6} {'error':>6}")
    results = [run_row(name) for name in sys.argv[1:] or [path.stem for path in SOURCES]]
    sys.exit(0 if all(results) else 1)
