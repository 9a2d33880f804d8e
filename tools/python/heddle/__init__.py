"""Runs libraries compiled by heddle-compile on PyTorch tensors."""

from ._library import HeddleError
from ._tensors import Function, Library, load

__all__ = ["Function", "HeddleError", "Library", "load"]
