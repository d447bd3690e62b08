"""Draws speed ratios as bars on a logarithmic axis."""

import math
from html import escape

ROW = 20
ORIGIN = 210
PER_DOUBLING = 80
COLOURS = ("#d9531e", "#3b6ea5")


def position(ratio: float) -> float:
    return ORIGIN + PER_DOUBLING * math.log2(ratio)


def draw(ratios: dict[str, dict[str, float]]) -> str:
    """An SVG with a bar for each workload of each group. A loss points left."""
    bars = [
        (name, ratio, COLOURS[number % len(COLOURS)])
        for number, group in enumerate(ratios.values())
        for name, ratio in group.items()
    ]
    bottom = 30 + ROW * len(bars)
    shapes = ['<text x="10" y="18" font-weight="bold">Times as fast as the faster of DuckDB and Polars</text>']
    for tick in (1, 2, 4, 8, 16, 32):
        x = position(tick)
        shapes.append(f'<path d="M{x:.0f} 28V{bottom}" stroke="#ccc"/>')
        shapes.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for row, (name, ratio, colour) in enumerate(bars):
        y = 30 + ROW * row
        left, right = sorted((ORIGIN, position(ratio)))
        shapes.append(f'<text x="10" y="{y + 13}">{escape(name)}</text>')
        shapes.append(f'<rect x="{left:.0f}" y="{y + 2}" width="{right - left:.0f}" height="14" fill="{colour}"/>')
        shapes.append(f'<text x="{right + 5:.0f}" y="{y + 13}">{ratio:.1f}</text>')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{bottom + 26}" style="font: 12px sans-serif">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
