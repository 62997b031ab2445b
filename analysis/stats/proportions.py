"""Intervals for shares."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, expit, ndtr

Z95 = 1.959963984540054
_LARGE = 200


def clopper_pearson(events: ArrayLike, totals: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Give the exact 95% interval for each `events` out of `totals`; neither needs to be whole."""
    hits = np.asarray(events, float)
    misses = np.asarray(totals, float) - hits
    low = np.where(hits > 0, _beta_quantile(hits, misses + 1, -Z95), 0)
    high = np.where(misses > 0, _beta_quantile(hits + 1, misses, Z95), 1)
    return low, high


def _beta_quantile(a: np.ndarray, b: np.ndarray, z: float) -> np.ndarray:
    """Give Beta(a, b)'s quantile at the normal score `z`.

    SciPy's search is slowest where both are large, and would be half the time of a heatmap. There the logit, a
    difference of two log-gamma variables, is all but normal, and a Cornish-Fisher series is right to seven figures.
    """
    a, b = np.broadcast_arrays(a, b)
    large, quantiles = np.minimum(a, b) >= _LARGE, np.empty(a.shape)
    quantiles[~large] = betaincinv(a[~large], b[~large], ndtr(z))
    # Each row is a polygamma function of a and of b, by its series in 1 / (x - 1/2).
    u = 1 / (np.array([a[large], b[large]]) - 0.5)
    u2 = u * u
    mean, second = u2 / 24 - np.log(u), u - u * u2 / 12
    third, fourth, fifth = u2 * (u2 / 4 - 1), u * u2 * (2 - u2), -6 * u2 * u2
    variance = second[0] + second[1]
    sd = np.sqrt(variance)
    skew, kurtosis = (third[0] - third[1]) / (variance * sd), (fourth[0] + fourth[1]) / variance**2
    score = z + skew * (z**2 - 1) / 6 + kurtosis * (z**3 - 3 * z) / 24 - skew**2 * (2 * z**3 - 5 * z) / 36
    score += (fifth[0] - fifth[1]) / (variance**2 * sd) * (z**4 - 6 * z**2 + 3) / 120
    score += skew * (skew**2 * (12 * z**4 - 53 * z**2 + 17) / 324 - kurtosis * (z**4 - 5 * z**2 + 2) / 24)
    quantiles[large] = expit(mean[0] - mean[1] + sd * score)
    return quantiles


def effective_totals(shares: np.ndarray, variances: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Size the simple sample that would be as precise, capped at the real one (Korn and Graubard 1998)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmin(shares * (1 - shares) / variances, totals)


def wilson(shares: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    """Give Wilson's 95% interval for shares of a total."""
    pull = Z95**2 / total
    margin = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    low, high = (np.clip((shares + pull / 2 + side * margin) / (1 + pull), 0, 1) for side in (-1, 1))
    return low, high
