"""Exports the named blocks anew, at the types that their files have. Needs torch-mlir."""

from __future__ import annotations

import re
import sys
from pathlib import Path

import torch
from torch_mlir import fx

from heddle._tensors import get_dtype

from . import models


def export(name: str) -> None:
    path = Path(__file__).with_name(f"{name}.mlir")
    types = re.findall(r"%arg\d+: tensor<((?:\d+x)*)(\w+)>", path.read_text())
    examples = [
        torch.empty([int(size) for size in shape.split("x")[:-1]], dtype=get_dtype(element))
        for shape, element in types
    ]
    module = torch.nn.Module()
    module.forward = getattr(models, name)
    exported = fx.export_and_import(module, *examples, output_type="linalg-on-tensors")
    path.write_text(str(exported))


if __name__ == "__main__":
    for each in sys.argv[1:]:
        export(each)
