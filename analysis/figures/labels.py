"""Naming points on a scatter without the names running into each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .style import INK, PAPER, plain

_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0))


def point_labels(
    x: Sequence[float],
    y: Sequence[float],
    names: Sequence[str],
    *,
    ranges: tuple[Sequence[float], Sequence[float]],
    pixels: tuple[int, int],
    radii: Sequence[float] | None = None,
    most: int = 20,
    size: int = 12,
) -> list[dict[str, Any]]:
    """Give Plotly annotations for points listed by importance, skipping any for which no side has room.

    `ranges` are the axes' and `pixels` is about the plotting area's size. A phone finds them by name, to thin them.
    """
    area = np.array(pixels, float)
    lows, highs = np.array(ranges, float).T
    centres = (np.column_stack([x, y]) - lows) / (highs - lows) * area
    lengths = np.array([len(name) for name in names])
    half = np.column_stack([lengths * size * 0.24 + 3, np.full(len(names), size * 0.65)])
    # These are (points, sides, 2).
    shifts = np.array(_SIDES) * (half + np.reshape(radii or 5, (-1, 1)))[:, None]
    starts, ends = (centres[:, None] + shifts + sign * half[:, None] for sign in (-1, 1))
    across, up = ((starts[..., [axis]] - 2 < at) & (at < ends[..., [axis]] + 2) for axis, at in enumerate(centres.T))
    free = (starts >= 0).all(axis=2) & (ends <= area).all(axis=2) & ~(across & up).any(axis=2)

    font = {"size": size, "color": INK, "shadow": f"0 0 2px {PAPER}, 0 0 3px {PAPER}, 0 0 4px {PAPER}"}
    annotations: dict[int, dict[str, Any]] = {}
    boxes: list[list[float]] = []
    for (place, side), box in zip(np.argwhere(free).tolist(), np.dstack([starts, ends])[free].tolist(), strict=True):
        if len(boxes) < most and place not in annotations and not any(_overlap(box, other) for other in boxes):
            boxes.append(box)
            xshift, yshift = shifts[place, side].tolist()
            at = {"x": float(x[place]), "y": float(y[place]), "xshift": xshift, "yshift": yshift}
            annotations[place] = {"name": "point", "text": plain(names[place]), "showarrow": False, "font": font, **at}
    return list(annotations.values())


def _overlap(one: list[float], other: list[float]) -> bool:
    """Compare boxes given as left, bottom, right, top."""
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
