"""A direction between two sets of words, and how far other words lean along it."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError, NoAnswerError
from ..stats.directions import unit
from .space import Space
from .word_lists import Axis


@dataclass(frozen=True, eq=False)
class Direction:
    """An axis, placed in a space."""

    vector: np.ndarray
    """(dimensions,) of length 1."""
    variants: np.ndarray
    """(variants, dimensions): the direction itself, then again with each of its words or pairs left out."""
    rows: np.ndarray
    """The words that made it."""
    missing: tuple[str, ...]

    def lean(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give each unit vector's cosine with the direction, and the lowest and highest across the variants."""
        cosines = vectors @ self.variants.T
        return cosines[:, 0], cosines.min(axis=1), cosines.max(axis=1)


def find_direction(space: Space, axis: Axis) -> Direction:
    """Take the difference of the two sets' unit means or, for a paired axis, the first component of the pairs."""
    toward = space.gather(axis.toward, f"the “{space.spoken(axis.ends[0])}” end of the axis")
    away = space.gather(axis.away, f"the “{space.spoken(axis.ends[1])}” end of the axis")
    if np.intersect1d(toward.rows, away.rows).size:
        raise InputError("The same word is at both ends of the axis. Take it out of one.")
    if axis.paired:
        found = [(space.find(x), space.find(y)) for x, y in zip(axis.toward, axis.away, strict=True)]
        pairs = np.array([pair for pair in found if None not in pair], dtype=int)
        if not pairs.size:
            raise NoAnswerError(f"No pair of the axis is whole. {space.explain_missing(toward.missing + away.missing)}")
        differences = space.vectors[pairs[:, 0]].astype(float) - space.vectors[pairs[:, 1]]
        left_out = range(len(pairs)) if 1 < len(pairs) <= 50 else ()
        subsets = [differences, *(np.delete(differences, pair, 0) for pair in left_out)]
        variants = np.array([_first_component(subset) for subset in subsets])
    else:
        ours, theirs = _means(space.vectors[toward.rows]), _means(space.vectors[away.rows])
        variants = unit(np.vstack([ours - theirs[0], ours[0] - theirs[1:]]))
    if not variants[0].any():
        raise NoAnswerError("The two ends of this axis have the same vector. Choose other words.")
    variants = variants.astype(np.float32)
    return Direction(variants[0], variants, np.concatenate([toward.rows, away.rows]), toward.missing + away.missing)


def _means(vectors: np.ndarray) -> np.ndarray:
    """The unit mean, then the unit mean without each vector in turn."""
    total = vectors.sum(axis=0, dtype=float)
    return unit(np.vstack([total, total - vectors]) if len(vectors) > 1 else total[None])


def _first_component(differences: np.ndarray) -> np.ndarray:
    # Centring each pair leaves plus and minus half its difference, so the differences have the same components.
    component = np.linalg.svd(differences, full_matrices=False).Vh[0]
    return component * np.sign(differences.sum(axis=0) @ component)


def direct_bias(cosines: np.ndarray) -> float:
    """Give the mean size of the lean of words that should have none (Bolukbasi et al. 2016, with c = 1)."""
    return float(np.abs(cosines).mean(dtype=float))


def remove_direction(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Project a unit direction out of unit vectors, and give them length 1 again."""
    return unit(vectors - np.outer(vectors @ direction, direction))
