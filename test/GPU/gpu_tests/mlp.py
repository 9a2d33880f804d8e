"""A two-layer MLP with a layer norm. Run with torch-mlir installed, it prints its linalg IR."""

import torch
from torch import nn

INPUT_SHAPE = (4, 50, 64)


def make_model() -> nn.Module:
    torch.manual_seed(0)
    layers = nn.LayerNorm(64), nn.Linear(64, 136), nn.GELU(), nn.Linear(136, 40)
    return nn.Sequential(*layers).half().eval()


if __name__ == "__main__":
    from torch_mlir import fx

    example = torch.zeros(INPUT_SHAPE, dtype=torch.float16)
    print(fx.export_and_import(make_model(), example, output_type="linalg-on-tensors"))
