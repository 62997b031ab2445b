"""Intervals for shares."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

Z95 = 1.959963984540054


def clopper_pearson(events: ArrayLike, totals: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Give the exact 95% interval for each `events` out of `totals`; neither needs to be whole."""
    hits = np.asarray(events, float)
    misses = np.asarray(totals, float) - hits
    low = np.where(hits > 0, betaincinv(hits, misses + 1, 0.025), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses, 0.975), 1)
    return low, high


def effective_totals(shares: np.ndarray, variances: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Size the simple sample that would be as precise, capped at the real one (Korn and Graubard 1998)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmin(shares * (1 - shares) / variances, totals)
