"""Compiles MLIR with Heddle, and runs it on PyTorch tensors."""

from ._compile import compile
from ._library import HeddleError, HeddleWarning
from ._linear import linear
from ._tensors import Function, Library, load

__all__ = ["Function", "HeddleError", "HeddleWarning", "Library", "compile", "linear", "load"]
