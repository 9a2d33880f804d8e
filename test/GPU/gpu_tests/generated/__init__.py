"""Seeded layers: contractions, layouts, types, epilogues and sizes, with their references."""

from .layers import draw
from .program import Program

__all__ = ["Program", "draw"]

SEEDS = range(320)
