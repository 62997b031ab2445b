"""The tests that need no resampling. All are two-sided, with R's defaults where there is a choice."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

_EXACT_WILCOXON = 50
_EXACT_MCNEMAR = 25
_MOST_FOR_SHAPIRO = 5_000


@dataclass(frozen=True)
class Result:
    """A test's result, with its 95% interval for the difference if it gives one."""

    statistic: float
    p: float
    low: float = np.nan
    high: float = np.nan


def shapiro(gaps: np.ndarray) -> Result:
    """Test for normality, on evenly spaced differences if there are more than Shapiro-Wilk's p is good for."""
    spaced = gaps[np.linspace(0, len(gaps) - 1, min(len(gaps), _MOST_FOR_SHAPIRO)).astype(int)]
    return Result(*map(float, stats.shapiro(spaced / np.ptp(spaced)))) if np.ptp(spaced) else Result(np.nan, 0.0)


def paired_t(gaps: np.ndarray) -> Result:
    """Test that the mean difference is zero. Equal differences, unless zero, leave nothing to scale it by."""
    if not np.ptp(gaps):
        return Result(np.nan, np.nan, gaps[0], gaps[0]) if gaps[0] else Result(0.0, 1.0, 0.0, 0.0)
    result = stats.ttest_1samp(gaps, 0)
    return Result(*map(float, (result.statistic, result.pvalue, *result.confidence_interval())))


def sign(gaps: np.ndarray) -> Result:
    """Test the count of positive differences exactly, with ties left out."""
    above, below = int((gaps > 0).sum()), int((gaps < 0).sum())
    return Result(above, min(2 * float(stats.binom.cdf(min(above, below), above + below, 0.5)), 1.0))


def wilcoxon(gaps: np.ndarray, *, correction: bool = True) -> Result:
    """Test the sum of positive ranks: exactly for a few untied differences, and otherwise as a normal variable."""
    moved = gaps[gaps != 0]
    if not len(moved):
        return Result(0.0, 1.0)
    exact = len(np.unique(np.abs(moved))) == len(gaps) < _EXACT_WILCOXON
    p = stats.wilcoxon(moved, correction=correction, method="exact" if exact else "asymptotic").pvalue
    return Result(float(stats.rankdata(np.abs(moved))[moved > 0].sum()), float(p))


def mcnemar(gaps: np.ndarray, *, correction: bool = True) -> Result:
    """Test the items that only one system got right (1 or -1), by chi-squared, or exactly if they are few."""
    split = int(np.count_nonzero(gaps))
    statistic = float(max(abs(gaps.sum()) - correction, 0) ** 2 / max(split, 1))
    return Result(statistic, sign(gaps).p if split < _EXACT_MCNEMAR else float(stats.chi2.sf(statistic, 1)))


def cochran_q(right: np.ndarray) -> Result:
    """Test that the systems, the 0/1 columns of `right`, are all equally accurate."""
    systems, by_item = right.shape[1], right.sum(axis=1)
    spread = (by_item * (systems - by_item)).sum()
    statistic = float((systems - 1) * systems**2 * right.sum(axis=0).var() / spread) if spread else 0.0
    return Result(statistic, float(stats.chi2.sf(statistic, systems - 1)))
