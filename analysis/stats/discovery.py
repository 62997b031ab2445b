"""Keeping many tests from finding differences by chance."""

import numpy as np


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Give each p's q: the least false discovery rate at which it counts. A NaN is no test, and stays NaN.

    `scipy.stats` has this too, but takes longer to import than a whole command should.
    """
    falling = np.argsort(p)[: np.count_nonzero(~np.isnan(p))][::-1]
    q = np.full(len(p), np.nan)
    q[falling] = np.minimum.accumulate(p[falling] * len(falling) / np.arange(len(falling), 0, -1))
    return q
