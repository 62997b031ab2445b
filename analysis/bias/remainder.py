"""How much of a division between words survives the removal of its direction (Gonen and Goldberg 2019)."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from ..errors import NoAnswerError
from .axes import Direction, remove_direction
from .space import Space

MOST_LEANING = 500
_FEWEST = 10
_STARTS = 10
_ROUNDS = 50


@dataclass(frozen=True, eq=False)
class Layout:
    """The most leaning words, before or after the direction is removed."""

    recovered: float
    """The share that two-means clustering, told nothing of the axis, puts on their side; chance is a half."""
    plane: np.ndarray
    """(words, 2) places on the first two principal components, the positive side to the right."""


@dataclass(frozen=True, eq=False)
class Remainder:
    """What removing a direction did to the words that leaned most along it."""

    rows: np.ndarray
    positive: np.ndarray
    """(words,) bool: the side that each was on."""
    before: Layout
    after: Layout


def measure_remainder(
    space: Space, direction: Direction, *, without: Set[str] = frozenset(), seed: int = 0
) -> Remainder:
    """Cluster the words at the two ends of an axis, before and after removing it. Its own words take no part."""
    rows = np.setdiff1d(space.common(without=without), direction.rows)
    each = min(MOST_LEANING, len(rows) // 8)
    if each < _FEWEST:
        raise NoAnswerError(f"{space.source.name} has too few words to show what remains. Choose larger vectors.")
    ranked = rows[np.argsort(space.vectors[rows] @ direction.vector, kind="stable")]
    rows, positive = np.concatenate([ranked[:each], ranked[-each:]]), np.arange(2 * each) >= each
    vectors = space.vectors[rows]
    before, after = (
        _lay_out(table, positive, seed) for table in (vectors, remove_direction(vectors, direction.vector))
    )
    return Remainder(rows, positive, before, after)


def _lay_out(vectors: np.ndarray, positive: np.ndarray, seed: int) -> Layout:
    centred = vectors - vectors.mean(axis=0)
    plane = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, [-1, -2]]
    agreement = float((two_means(centred, seed=seed) == positive).mean())
    return Layout(max(agreement, 1 - agreement), plane * np.where(plane[positive].sum(axis=0) < 0, -1, 1))


def two_means(points: np.ndarray, *, seed: int) -> np.ndarray:
    """Split points in two by Lloyd's algorithm, running all its starts at once and keeping the tightest."""
    rng = np.random.default_rng(seed)
    centres = points[np.array([rng.choice(len(points), 2, replace=False) for _ in range(_STARTS)]).T]
    sides = np.zeros((_STARTS, len(points)), bool)
    for _ in range(_ROUNDS):
        first, second = centres
        moved = (first - second) @ points.T > (np.square(first) - np.square(second)).sum(axis=1, keepdims=True) / 2
        if (moved == sides).all():
            break
        sides = moved
        members = np.stack([sides, ~sides]).astype(points.dtype)
        sizes = members.sum(axis=2, keepdims=True)
        centres = members @ points / np.maximum(sizes, 1)
    # The spread within clusters is least where the spread between them is greatest.
    sizes = np.stack([sides, ~sides]).sum(axis=2)
    return sides[(sizes * np.square(centres).sum(axis=2)).sum(axis=0).argmax()]
