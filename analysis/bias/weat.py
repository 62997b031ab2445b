"""The word embedding association test (Caliskan, Bryson and Narayanan 2017)."""

from dataclasses import dataclass
from math import comb

import numpy as np

from ..errors import NoAnswerError

MOST_EXACT = 40
"""With up to this many target words, p counts every split."""
DRAWS = 100_000
_RESAMPLES = 2_000
_FEWEST_RESAMPLED = 5
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Weat:
    """The result of one test."""

    associations: np.ndarray
    """For each word of X and then of Y: its mean cosine with A less its mean cosine with B."""
    statistic: float
    effect_size: float
    """The difference of the two means over the sample standard deviation of all the associations."""
    low: float
    high: float
    """A 95% percentile bootstrap interval for the effect size, over the target words; NaN for very few."""
    p: float
    """One-sided: the share of splits of the target words whose statistic is at least the observed one."""
    splits: int
    exact: bool


def weat(x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray, *, seed: int = 0) -> Weat:
    """Test four sets of unit vectors."""
    scores = np.vstack([x, y]).astype(float) @ (a.mean(axis=0, dtype=float) - b.mean(axis=0, dtype=float))
    if np.ptp(scores) < 1e-7:
        raise NoAnswerError("Every target word is equally near A and B, so there is nothing to test. Change A or B.")
    ours, theirs, rng = scores[: len(x)], scores[len(x) :], np.random.default_rng(seed)
    if exact := len(scores) <= MOST_EXACT:
        splits = comb(len(scores), len(x))
        p = _count_subsets(scores, len(x), ours.sum() - _TIE) / splits
    else:
        splits = DRAWS
        p = (_count_draws(scores, len(x), ours.sum() - _TIE, rng) + 1) / (DRAWS + 1)
    resampled = _effect_size(*(rng.choice(side, (_RESAMPLES, len(side))) for side in (ours, theirs)))
    low, high = np.quantile(resampled, [0.025, 0.975]) if min(len(x), len(y)) >= _FEWEST_RESAMPLED else (np.nan, np.nan)
    statistic, effect_size = ours.sum() - theirs.sum(), _effect_size(ours, theirs)
    return Weat(scores, float(statistic), float(effect_size), float(low), float(high), p, splits, exact)


def _effect_size(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    spread = np.concatenate([ours, theirs], axis=-1).std(axis=-1, ddof=1)
    return (ours.mean(axis=-1) - theirs.mean(axis=-1)) / np.maximum(spread, _TIE)


def _count_subsets(scores: np.ndarray, size: int, least: float) -> int:
    """Count the subsets of `size` scores that sum to `least` or more, by meeting in the middle: 2^(n/2) steps."""
    left, right = map(_sums_by_size, np.array_split(scores, 2))
    count = 0
    for taken, sums in enumerate(left):
        if 0 <= size - taken < len(right):
            others = right[size - taken]
            count += int((len(others) - np.searchsorted(others, least - sums[::-1])).sum())
    return count


def _sums_by_size(scores: np.ndarray) -> list[np.ndarray]:
    """The sorted sums of all subsets, for each size from none to all."""
    sums = np.zeros(1)
    for score in scores:
        sums = np.concatenate([sums, sums + score])
    sizes = np.bitwise_count(np.arange(len(sums)))
    return [np.sort(sums[sizes == size]) for size in range(len(scores) + 1)]


def _count_draws(scores: np.ndarray, size: int, least: float, rng: np.random.Generator) -> int:
    """Draw all the random subsets together, a word at a time: each takes it with chance wanted / left."""
    sums, wanted = np.zeros(DRAWS), np.full(DRAWS, size, np.float32)
    for left, score in zip(range(len(scores), 0, -1), scores, strict=True):
        taken = rng.random(DRAWS) * left < wanted
        sums += taken * score
        wanted -= taken
    return int((sums >= least).sum())
