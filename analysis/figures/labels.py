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

    `ranges` are the axes' and `pixels` is about the plotting area's size.
    """
    area = np.array(pixels, float)
    lows, highs = np.array(ranges, float).T
    centres = (np.column_stack([x, y]) - lows) / (highs - lows) * area
    boxes: list[np.ndarray] = []
    annotations = []
    for place, name in enumerate(names):
        half = np.array([len(name) * size * 0.24 + 3, size * 0.65])
        for side in _SIDES:
            shift = np.array(side) * (half + (radii[place] if radii else 5))
            box = np.array([centres[place] + shift - half, centres[place] + shift + half])
            inside = (box[0] >= 0).all() and (box[1] <= area).all()
            covers = ((box[0] - 2 < centres) & (centres < box[1] + 2)).all(axis=1).any()
            if (
                inside
                and not covers
                and not any((box[0] < other[1]).all() and (other[0] < box[1]).all() for other in boxes)
            ):
                boxes.append(box)
                font = {"size": size, "color": INK, "shadow": f"0 0 2px {PAPER}, 0 0 3px {PAPER}, 0 0 4px {PAPER}"}
                at = {"x": float(x[place]), "y": float(y[place]), "xshift": float(shift[0]), "yshift": float(shift[1])}
                annotations.append({"text": plain(name), "showarrow": False, "font": font, **at})
                break
        if len(annotations) == most:
            break
    return annotations
