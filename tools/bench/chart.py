"""The benchmark's results as a bar chart."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .suite import Row

WIDTH = 720
LINE = 18
#: Where a ratio of 1 is, and the pixels for each doubling.
EVEN = 250
DOUBLING = 180


@dataclass(frozen=True)
class Result:
    row: Row
    variant: str
    seconds: float
    peer_seconds: float
    right: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def draw_chart(results: list[Result], card: str) -> str:
    shown = [result for result in results if not result.variant and result.row.group != "random"]
    height = LINE * (len(shown) + 3)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="8" y="{LINE}">The best peer\'s time over Heddle\'s, log scale, on {card}</text>',
    ]
    for line, result in enumerate(shown, start=2):
        top, end = line * LINE, EVEN + DOUBLING * math.log2(result.ratio)
        colour = "#2a7ab0" if result.ratio >= 1 else "#d9822b"
        parts += [
            f'<text x="8" y="{top + 12}">{result.row.name}</text>',
            f'<rect x="{min(end, EVEN):.1f}" y="{top + 2}" width="{abs(end - EVEN):.1f}" '
            f'height="{LINE - 4}" fill="{colour}"/>',
            f'<text x="{max(end, EVEN) + 4:.1f}" y="{top + 12}">{result.ratio:.2f}</text>',
        ]
    parts.append(f'<path d="M{EVEN} {2 * LINE}V{height - LINE}" stroke="black"/>')
    return "\n".join([*parts, "</svg>\n"])
