"""Seeded layers and whole functions, with their references."""

from .functions import draw_function
from .layers import draw
from .program import Program

__all__ = ["Program", "draw", "draw_function"]

SEEDS = range(320)
FUNCTION_SEEDS = range(300)
