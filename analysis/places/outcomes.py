"""Outcomes from counts and populations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import gammaincinv

from ..errors import InputError

PER = 100_000
ADDED = 0.5
"""The deaths added before taking a logarithm. Only a half leaves a Poisson count's log with no bias of order 1/mean."""

STANDARD_2000 = {
    0: 13_818, 1: 55_317, 5: 72_533, 10: 73_032, 15: 43_035, 18: 29_133, 20: 66_478, 25: 64_529, 30: 71_044,
    35: 80_762, 40: 81_851, 45: 72_118, 50: 62_716, 55: 48_454, 60: 38_793, 65: 34_264, 70: 31_773, 75: 26_999,
    80: 17_842, 85: 15_508,
}  # fmt: skip
"""The 2000 US standard million, by each band's first year of age."""
OLDEST = 85


def crude_rate(count: np.ndarray, population: np.ndarray) -> np.ndarray:
    """Per 100,000; no value where nobody lives."""
    return PER * count / np.where(population > 0, population, np.nan)


def log_rate(count: np.ndarray, population: np.ndarray, *, added: float = ADDED) -> np.ndarray:
    """ln(100,000 (count + added) / population), which keeps counties with no deaths in the model."""
    return np.log(crude_rate(np.where(count >= 0, count, np.nan) + added, population))


def log_gap(rate: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The log of one group's rate over another's; no value where either is zero."""
    defined = (rate > 0) & (reference > 0)
    return np.log(np.where(defined, rate, np.nan) / np.where(defined, reference, np.nan))


@dataclass(frozen=True, eq=False)
class AdjustedRate:
    """Per 100,000, with a 95% interval."""

    rate: np.ndarray
    low: np.ndarray
    high: np.ndarray


def adjust_for_age(counts: np.ndarray, populations: np.ndarray, *, standard: np.ndarray) -> AdjustedRate:
    """Standardise (places, age bands) directly, with the gamma interval of Fay and Feuer (1997)."""
    # A band in which nobody lives has no deaths to weight.
    weights = PER * standard / standard.sum() / np.where(populations == 0, np.inf, populations)
    weights[(populations == 0).all(axis=1)] = np.nan
    rate, variance, heaviest = (weights * counts).sum(axis=1), (weights**2 * counts).sum(axis=1), weights.max(axis=1)

    def quantile(mean: np.ndarray, variance: np.ndarray, level: float) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.where(mean == 0, 0, variance / mean * gammaincinv(mean**2 / variance, level))

    return AdjustedRate(rate, quantile(rate, variance, 0.025), quantile(rate + heaviest, variance + heaviest**2, 0.975))


def read_age_band(label: str) -> tuple[int, float] | None:
    """Read "< 1 year", "5-14", "85+" or "17" as the first age and the first age past the band."""
    ages = [int(number) for number in re.findall(r"\d+", label)]
    if len(ages) == 2:
        return ages[0], ages[1] + 1
    if len(ages) != 1:
        return None
    if re.search(r"<|under|less", label, re.IGNORECASE):
        return 0, ages[0]
    return ages[0], np.inf if re.search(r"\+|>|≥|over|older|plus", label, re.IGNORECASE) else ages[0] + 1


def standard_bands(bands: Sequence[tuple[int, float]]) -> tuple[list[int], np.ndarray]:
    """Pool a file's bands until each starts where one of the standard's does.

    Returns the first age of each band's pool, and the standard population of each pool in order of age.
    """
    ordered = sorted(set(bands))
    end = ordered[-1][1]
    fits = ordered[0][0] in STANDARD_2000 and (end in STANDARD_2000 or end > OLDEST)
    if not fits or any(before[1] != after[0] for before, after in pairwise(ordered)):
        raise InputError(
            "The age groups overlap, leave a gap, or end between the standard population's bands. "
            "Use five-year or ten-year groups, and keep rows that are zero or suppressed."
        )
    starts = [start for start, _ in ordered if start in STANDARD_2000]
    sizes = [sum(n for age, n in STANDARD_2000.items() if low <= age < high) for low, high in pairwise([*starts, end])]
    return [max(start for start in starts if start <= band[0]) for band in bands], np.array(sizes, dtype=float)
