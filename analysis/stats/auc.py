"""The area under the ROC curve, with DeLong's (1988) interval and paired test.

Where items share a source, `clusters` gives Obuchowski's (1997) form. With one item a cluster, the two are equal.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from ..errors import InputError
from .proportions import Z95


@dataclass(frozen=True)
class Area:
    """An AUC and its 95% interval."""

    auc: float
    variance: float
    low: float
    high: float

    @property
    def cohen_d(self) -> float:
        """The gap between two normal score distributions that would give this AUC; infinite at 0 and 1."""
        return float(np.sqrt(2) * ndtri(self.auc))


@dataclass(frozen=True)
class AreaDifference:
    """The first system's AUC less the second's, with its 95% interval and two-sided test."""

    difference: float
    low: float
    high: float
    z: float
    p: float


def delong(labels: ArrayLike, scores: ArrayLike, *, clusters: ArrayLike | None = None) -> Area:
    """Give the chance that a case outscores a non-case, a tie counting half."""
    cases = np.asarray(labels, bool)
    area, variance = _mean_and_variance(cases, _placements(cases, scores), clusters)
    margin = Z95 * variance**0.5
    return Area(area, variance, max(area - margin, 0.0), min(area + margin, 1.0))


def delong_paired(
    labels: ArrayLike, first: ArrayLike, second: ArrayLike, *, clusters: ArrayLike | None = None
) -> AreaDifference:
    """Test whether two systems that scored the same items differ in AUC."""
    cases = np.asarray(labels, bool)
    difference, variance = _mean_and_variance(cases, _placements(cases, first) - _placements(cases, second), clusters)
    error = variance**0.5
    z = difference / error if error else float(np.copysign(np.inf, difference)) if difference else 0.0
    return AreaDifference(difference, difference - Z95 * error, difference + Z95 * error, z, float(2 * ndtr(-abs(z))))


def _placements(cases: np.ndarray, scores: ArrayLike) -> np.ndarray:
    """Give the share of the other class that each item is rightly ordered against."""
    values = np.asarray(scores, float)
    if values.shape != cases.shape:
        raise InputError(f"There are {cases.size:,} labels but {values.size:,} scores. Give one score for each label.")
    if np.isnan(values).any():
        raise InputError("Some scores are missing or are not numbers. Give a score for every item.")
    if min(cases.sum(), (~cases).sum()) < 2:
        raise InputError("An AUC and its interval need at least two cases and two non-cases.")
    distinct, rank = np.unique(values, return_inverse=True)
    of_cases, of_others = (np.bincount(rank[side], minlength=len(distinct)) for side in (cases, ~cases))
    others_below = (np.cumsum(of_others) - of_others / 2) / of_others.sum()
    cases_above = 1 - (np.cumsum(of_cases) - of_cases / 2) / of_cases.sum()
    return np.where(cases, others_below[rank], cases_above[rank])


def _mean_and_variance(cases: np.ndarray, placements: np.ndarray, clusters: ArrayLike | None) -> tuple[float, float]:
    mean = float(placements[cases].mean())
    codes = np.arange(len(cases)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    size = codes.max() + 1
    sums, variance = [], 0.0
    for side in (cases, ~cases):
        if (sources := np.count_nonzero(np.bincount(codes[side]))) < 2:
            raise InputError("An AUC's interval needs cases from two or more clusters, and non-cases likewise.")
        sums.append(np.bincount(codes[side], placements[side] - mean, size) / side.sum())
        variance += sums[-1] @ sums[-1] * sources / (sources - 1)
    return mean, max(float(variance + 2 * (sums[0] @ sums[1]) * size / (size - 1)), 0.0)
