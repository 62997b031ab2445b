"""Drawing a random sample that reads more of the records in which cases are likely."""

import numpy as np

HIGH, MIDDLE, LOW, UNSCORED = range(4)
STRATA = ("a high score", "a middle score", "a low score", "no score")
OUTSIDE = -1
"""The stratum of a record that the sample does not stand for."""

_USUAL_SPREAD = np.array([0.45, 0.45, 0.1, 0.1])
"""Standard deviations of an answer where a quarter or three quarters are cases, and where 1% are."""
_FEWEST = 10


def stratify(scores: np.ndarray) -> np.ndarray:
    """Sort scores into strata, with NaN for no score.

    Probabilities are cut at 0.5 and 0.1. Any other score is cut below its top 5% and top 20%, keeping ties together.
    """
    known = scores[~np.isnan(scores)]
    if len(known) == 0 or (known.min() >= 0 and known.max() <= 1):
        high, middle = scores >= 0.5, scores > 0.1
    else:
        high, middle = ((scores >= cut) & (scores > known.min()) for cut in np.quantile(known, [0.95, 0.8]))
    return np.select([np.isnan(scores), high, middle], [UNSCORED, HIGH, MIDDLE], LOW).astype(np.int8)


def allocate(sizes: np.ndarray, reviews: int) -> np.ndarray:
    """Split a first draw: an eighth to a quarter each to the high and middle strata, and the rest by size.

    Within that range a stratum gets what would be best if its answers varied as they usually do. A quarter each suits
    a common code; for a rare one, most of the doubt is about the many records with a low score.
    """
    best = sizes * _USUAL_SPREAD / (sizes @ _USUAL_SPREAD)
    shares = np.where(np.arange(len(sizes)) < LOW, np.clip(best, 1 / 8, 1 / 4), 0)
    reserved = np.minimum(sizes, np.maximum(shares * reviews, _FEWEST)).astype(np.int64)
    return _fill(sizes, reserved, sizes, reviews)


def allocate_more(sizes: np.ndarray, drawn: np.ndarray, rates: np.ndarray, reviews: int) -> np.ndarray:
    """Split further reviews so as to narrow the interval most, given each stratum's rate so far (Neyman 1934)."""
    return _fill(sizes, drawn, sizes * np.sqrt(rates * (1 - rates)), int(drawn.sum()) + reviews) - drawn


def draw(strata: np.ndarray, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw `wanted[s]` records from each stratum s.

    They come shuffled, so that a record's place says nothing of its score and a half-read sample is still random.
    """
    drawn = [rng.choice(np.flatnonzero(strata == s), count, replace=False) for s, count in enumerate(wanted)]
    return rng.permutation(np.concatenate(drawn))


def _fill(sizes: np.ndarray, floors: np.ndarray, weights: np.ndarray, total: int) -> np.ndarray:
    """Give whole numbers from `floors` to `sizes` that add up to `total`, in proportion to `weights` where free."""
    total = min(total, int(sizes.sum()))
    low, high = 0.0, float((sizes / np.maximum(weights, 1e-9)).max()) + 1
    for _ in range(60):
        level = (low + high) / 2
        low, high = (level, high) if np.clip(level * weights, floors, sizes).sum() < total else (low, level)
    return np.diff(np.round(np.cumsum(np.clip(high * weights, floors, sizes))), prepend=0).astype(np.int64)
