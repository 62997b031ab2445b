"""From a reviewed, stratified sample to the count among all the records."""

from dataclasses import astuple, dataclass

import numpy as np

from .sampling import allocate_more

DRAWS = 20_000
_ENDS = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Reviews:
    """What was found in each stratum of one group of records. Every array is (strata,)."""

    sizes: np.ndarray
    reviewed: np.ndarray
    present: np.ndarray
    unsettled: np.ndarray
    """Reviewed, but neither present nor absent: nobody could tell, or coders still disagree."""

    @property
    def unread(self) -> np.ndarray:
        """Mark the strata that hold records but no review, about which nothing can be said."""
        return (self.sizes > 0) & (self.reviewed == 0)

    def expand(self, found: np.ndarray) -> float:
        """Scale counts among the reviews up to all the records."""
        return float((self.sizes * found / np.maximum(self.reviewed, 1)).sum())


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def tally_reviews(
    cells: np.ndarray, reviewed: np.ndarray, present: np.ndarray, unsettled: np.ndarray, *, shape: tuple[int, int]
) -> list[Reviews]:
    """Count each group's strata. `cells` is group * strata + stratum for every record, or -1; the rest are records."""
    counts = [
        np.bincount(among + 1, minlength=shape[0] * shape[1] + 1)[1:].reshape(shape)
        for among in (cells, cells[reviewed], cells[present], cells[unsettled])
    ]
    return [Reviews(*group) for group in zip(*counts, strict=True)]


def estimate_share(reviews: Reviews, *, seed: int = 0) -> Interval:
    """Estimate the share that is confirmed present. No stratum may be `unread`."""
    fewest, most = _plausible_shares(reviews, np.random.default_rng(seed))
    return _interval(reviews.expand(reviews.present) / reviews.sizes.sum(), fewest, most)


def estimate_change(earlier: Reviews, later: Reviews, *, seed: int = 0) -> Interval:
    """Estimate the later share less the earlier."""
    rng = np.random.default_rng(seed)
    (fewest_before, most_before), (fewest, most) = (_plausible_shares(one, rng) for one in (earlier, later))
    before, after = (one.expand(one.present) / one.sizes.sum() for one in (earlier, later))
    return _interval(after - before, fewest - most_before, most - fewest_before)


def estimate_accuracy(sizes: np.ndarray, counts: np.ndarray, *, seed: int = 0) -> tuple[Interval, Interval]:
    """Estimate a rule's precision and recall from (strata, flagged, present) `counts` of reviews.

    Some reviews must be flagged, and some present. How a stratum splits four ways is drawn from a Dirichlet, in which
    an empty cell gets Jeffreys' half only towards the end of the interval that it widens.
    """
    rng, right = np.random.default_rng(seed), np.eye(2, dtype=bool)

    def measures(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = cells / np.maximum(cells.sum(axis=(-1, -2), keepdims=True), 1e-12)
        totals = np.einsum("s,...sfp->fp...", sizes, shares)
        flagged, present = np.maximum([totals[1].sum(axis=0), totals[:, 1].sum(axis=0)], 1e-12)
        return totals[1, 1] / flagged, totals[1, 1] / present

    possible = counts.any(axis=2, keepdims=True)
    worst, best = (
        measures(rng.gamma(counts + ((counts > 0) | (possible & doubted)) / 2, size=(DRAWS // 4, *counts.shape)))
        for doubted in (~right, right)
    )
    precision, recall = (_interval(*ends) for ends in zip(measures(counts), worst, best, strict=True))
    return precision, recall


def reviews_for_width(reviews: Reviews, width: float, *, seed: int = 0) -> int | None:
    """Project how many more reviews would narrow the interval to `width`, to the next ten.

    None if no number would, because unsettled reviews alone keep it wider.
    """
    rates = smoothed_rates(reviews)
    unsettled = reviews.unsettled / np.maximum(reviews.reviewed, 1)

    def is_enough(tens: int) -> bool:
        more = allocate_more(reviews.sizes, reviews.reviewed, rates, 10 * tens)
        found = (reviews.present + more * rates, reviews.unsettled + more * unsettled)
        interval = estimate_share(Reviews(reviews.sizes, reviews.reviewed + more, *found), seed=seed)
        return interval.high - interval.low <= width

    too_few, enough = 0, -(-int((reviews.sizes - reviews.reviewed).sum()) // 10)
    if is_enough(0):
        return 0
    if not is_enough(enough):
        return None
    # Halving the ratio rather than the gap finds the usual answer, a few hundred, in fewer steps.
    while enough - too_few > max(1, enough // 50):
        tens = max(too_few + 1, int(np.sqrt(max(too_few, 1) * enough)))
        too_few, enough = (too_few, tens) if is_enough(tens) else (tens, enough)
    return min(10 * enough, int((reviews.sizes - reviews.reviewed).sum()))


def smoothed_rates(reviews: Reviews) -> np.ndarray:
    """Give each stratum's likely rate, which is never 0 merely because no case has turned up yet."""
    return (reviews.present + 0.5) / (reviews.reviewed + 1)


def _plausible_shares(reviews: Reviews, rng: np.random.Generator) -> np.ndarray:
    """Draw (2, draws) shares of cases: with unsettled reviews absent, for the lower end, and with them present.

    Each stratum's rate comes from Jeffreys' Beta(k + 1/2, n - k + 1/2), and then the cases among its unread records.
    As in Brown, Cai and DasGupta (2001), a stratum with no case adds none to the lower end, and one with nothing else
    adds all its records to the upper. Otherwise a nearly perfect score would push the interval off the truth.
    """
    counts = np.zeros((2, DRAWS))
    for size, read, fewest, unsettled in zip(*astuple(reviews), strict=True):
        most, unread = min(fewest + unsettled, read), int(size - read)
        found = {k: k + rng.binomial(unread, rng.beta(k + 0.5, read - k + 0.5, DRAWS)) for k in {fewest, most} if size}
        counts[0] += found[fewest] if fewest else 0
        counts[1] += found[most] if most < read else size
    return counts / reviews.sizes.sum()


def _interval(value: float | np.ndarray, fewest: np.ndarray, most: np.ndarray) -> Interval:
    low, high = np.quantile(fewest, _ENDS[0]), np.quantile(most, _ENDS[1])
    return Interval(float(value), float(np.minimum(low, value)), float(np.maximum(high, value)))
