"""Tests that need a Hopper GPU and PyTorch. tools/pack.py compiles their libraries."""

from pathlib import Path

LIBRARIES = Path(__file__).with_name("lib")
INPUTS = Path(__file__).with_name("inputs")
FORMS = Path(__file__).with_name("forms")
