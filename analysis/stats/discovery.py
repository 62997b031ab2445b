"""Keeping many tests from finding differences by chance."""

import numpy as np
from numpy.typing import ArrayLike


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Give each p's q: the least false discovery rate at which it counts. A NaN is no test, and stays NaN.

    `scipy.stats` has this too, but takes longer to import than a whole command should.
    """
    falling = np.argsort(p)[: np.count_nonzero(~np.isnan(p))][::-1]
    q = np.full(len(p), np.nan)
    q[falling] = np.minimum.accumulate(p[falling] * len(falling) / np.arange(len(falling), 0, -1))
    return q


def holm(p: ArrayLike) -> np.ndarray:
    """Adjust p values so that the chance of any false rejection is held at the level."""
    values = np.asarray(p, float)
    order = np.argsort(values, kind="stable")
    adjusted = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
