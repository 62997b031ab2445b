"""How far coders agree, with any number of coders and any gaps.

Every coefficient is (observed - chance) / (1 - chance); they differ in what they take chance to be. Standard errors
are the linearised ones of Gwet (2014), Handbook of Inter-Rater Reliability, chapter 5.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from ..errors import InputError, NoAnswerError
from ..stats.proportions import clopper_pearson

Scale = Literal["nominal", "ordinal", "linear", "interval", "ratio"]
MEASURES = ("percent", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")
CONSTANT = "Every shared rating is the same, so agreement beyond chance is undefined. Add records of the other kind."


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry a rating, each as a place counted from 0. A coder rates a record at most once."""

    records: np.ndarray
    coders: np.ndarray
    values: np.ndarray
    numbers: np.ndarray | None = None
    """What each value measures, in rising order, if the values are numbers."""

    @cached_property
    def counts(self) -> np.ndarray:
        """(records, values). A code that took one value could have taken another, so there are at least two."""
        shape = (self.records.max() + 1, max(self.values.max() + 1, 2))
        # Column by column in memory: NumPy sums across a few long columns far faster than along many short rows.
        cells = np.bincount(self.values * shape[0] + self.records, minlength=shape[0] * shape[1])
        return cells.reshape(shape, order="F").astype(float)

    @cached_property
    def shared(self) -> "Ratings":
        """The records that two or more coders rated, numbered afresh."""
        several = np.bincount(self.records) > 1
        if several.all():
            return self
        kept, places = several[self.records], np.cumsum(several) - 1
        return Ratings(places[self.records[kept]], self.coders[kept], self.values[kept], self.numbers)


@dataclass(frozen=True)
class Coefficient:
    """A measure with its 95% interval, or the reason that it has none."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    se: float = np.nan
    observed: float = np.nan
    chance: float = np.nan
    note: str = ""


def measure_agreement(ratings: Ratings, *, scale: Scale = "nominal") -> dict[str, Coefficient]:
    """Give each of `MEASURES`. On a scale other than nominal, all but `percent` give near misses part credit."""
    if len(ratings.coders) == 0 or ratings.coders.min() == ratings.coders.max():
        raise NoAnswerError("Agreement needs two or more coders, and these ratings are from one coder only.")
    shared = ratings.shared
    if len(shared.records) == 0 or shared.records.max() == 0:
        overlap = "Only one record was" if len(shared.records) else "The coders don't overlap: no record was"
        raise NoAnswerError(f"{overlap} rated by two or more coders. Have them code some of the same records.")
    counts = ratings.counts
    sizes = counts.sum(axis=1)
    several, kinds = sizes > 1, counts.shape[1]
    weights = _weights(scale, ratings.numbers, counts[several].sum(axis=0))
    within = counts / sizes[:, None]
    shares, agreeing = within.mean(axis=0), _agreeing(counts, weights)
    exact = _coefficient(_agreeing(counts, np.eye(kinds)), np.zeros(len(counts)), several, floor=0)
    ac1 = _coefficient(agreeing, within @ (1 - shares) * weights.sum() / (kinds * (kinds - 1)), several)
    if shared.values.min() == shared.values.max():
        return dict(zip(MEASURES, (exact, *[Coefficient(note=CONSTANT)] * 3, ac1), strict=True))
    kappas = _kappas(ratings, weights)
    if np.count_nonzero((counts > 1).any(axis=0)) == 1:
        # Coders have agreed only on the common answer. Every record then tells much the same story, and the error
        # is far too small: a single shared case would move kappa well past it. So reach as far as that would.
        hopeful = _kappas(_with_shared_case(ratings, np.argmax(counts.sum(axis=0) * (counts < 2).all(axis=0))), weights)
        kappas = [replace(one, high=max(one.high, other.high)) for one, other in zip(kappas, hopeful, strict=True)]
    return dict(zip(MEASURES, (exact, *kappas, ac1), strict=True))


def compare_coders(ratings: Ratings) -> tuple[np.ndarray, np.ndarray]:
    """Count each coder's shared records, and how many others agreed: a record counts as the share of them who did."""
    shared, coders = ratings.shared, ratings.coders.max() + 1
    counts = shared.counts
    agreed = (counts[shared.records, shared.values] - 1) / (counts.sum(axis=1)[shared.records] - 1)
    return np.bincount(shared.coders, minlength=coders), np.bincount(shared.coders, agreed, minlength=coders)


def suggest_partners(coders: int) -> np.ndarray:
    """Pair coders who are listed most discrepant first: first with last, and so on. An odd one joins the strongest."""
    partners = np.arange(coders)[::-1].copy()
    if coders % 2:
        partners[coders // 2] = coders - 1
    return partners


def _kappas(ratings: Ratings, weights: np.ndarray) -> list[Coefficient]:
    """Give Cohen's, Fleiss' and Krippendorff's, which all take chance from how often each value was used."""
    counts = ratings.counts
    within, several, agreeing = counts / counts.sum(axis=1)[:, None], counts.sum(axis=1) > 1, _agreeing(counts, weights)
    return [
        _coefficient(agreeing[several], _conger_chance(ratings.shared, weights), several[several]),
        _coefficient(agreeing, within @ (weights @ within.mean(axis=0)), several),
        _alpha(agreeing[several], counts[several], weights),
    ]


def _with_shared_case(ratings: Ratings, value: np.integer) -> Ratings:
    pair = np.argsort(np.bincount(ratings.shared.coders))[-2:]
    records, values = np.full(2, ratings.records.max() + 1), np.full(2, value)
    return Ratings(
        np.append(ratings.records, records), np.append(ratings.coders, pair), np.append(ratings.values, values)
    )


def _agreeing(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the share of each record's pairs of ratings that agree, or 0 where it has no pair."""
    sizes = counts.sum(axis=1)
    return (np.einsum("ik,ik->i", counts, counts @ weights) - sizes) / np.maximum(sizes * (sizes - 1), 1)


def _coefficient(agreeing: np.ndarray, by_chance: np.ndarray, several: np.ndarray, *, floor: int = -1) -> Coefficient:
    """Combine each record's observed and chance agreement. A record with one rating informs chance alone."""
    observed, chance = agreeing[several].mean(), by_chance.mean()
    value = (observed - chance) / (1 - chance)
    parts = (agreeing - chance * several) / several.mean() - 2 * (1 - value) * (by_chance - chance)
    se = parts.std(ddof=1) / np.sqrt(len(parts)) / (1 - chance)
    return _with_interval(observed, chance, se, int(several.sum()), floor)


def _with_interval(observed: float, chance: float, se: float, records: int, floor: int) -> Coefficient:
    value, reach = (observed - chance) / (1 - chance), stdtrit(records - 1, 0.975) * se
    low, high = value - reach, value + reach
    # When every record tells the same story, as in perfect agreement, the error is 0 and yet nothing is certain.
    if se < 1e-9 or observed > 1 - 1e-12:
        share = min(max(observed, 0), 1)
        low, high = ((float(end) - chance) / (1 - chance) for end in clopper_pearson(share * records, records))
    return Coefficient(value, min(max(low, floor), value), min(high, 1), se, observed, chance)


def _conger_chance(shared: Ratings, weights: np.ndarray) -> np.ndarray:
    """Give each record's part in the chance that two coders agree, each keeping to their own habits (Conger 1980).

    For two coders this is Cohen's.
    """
    records = shared.records.max() + 1
    coders = (np.cumsum(np.bincount(shared.coders) > 0) - 1)[shared.coders]
    team, kinds = coders.max() + 1, len(weights)
    used = np.bincount(coders * kinds + shared.values, minlength=team * kinds).reshape(team, kinds)
    loads = used.sum(axis=1)
    habits = used / loads[:, None]
    met = (habits.sum(axis=0) - habits) @ weights / (team * (team - 1))
    expected = (met * habits).sum(axis=1)
    pulls = (met - expected[:, None]) * (records / loads)[:, None]
    return expected.sum() + np.bincount(shared.records, pulls[coders, shared.values])


def _alpha(agreeing: np.ndarray, counts: np.ndarray, weights: np.ndarray) -> Coefficient:
    """Krippendorff's alpha weighs each record by its number of ratings, and corrects for a small total."""
    total = counts.sum()
    heft, shares = counts.sum(axis=1) / (total / len(counts)), counts.sum(axis=0) / total
    pooled, chance = (agreeing * heft).mean(), shares @ weights @ shares
    observed = pooled + (1 - pooled) / total
    by_chance = counts @ (weights @ shares) / (total / len(counts)) - chance * heft
    parts = (agreeing - observed) * heft - 2 * (1 - pooled) / (1 - chance) * by_chance
    se = parts.std(ddof=1) / np.sqrt(len(parts)) / (1 - chance)
    return _with_interval(observed, chance, se, len(counts), -1)


def _weights(scale: Scale, numbers: np.ndarray | None, totals: np.ndarray) -> np.ndarray:
    """Give the credit, from 0 to 1, for each pair of values."""
    if scale == "nominal" or (numbers is not None and len(numbers) == 1):
        return np.eye(len(totals))
    if numbers is None or (scale == "ratio" and numbers.min() < 0):
        wanted = "numbers of 0 or more" if scale == "ratio" else "numbers"
        raise InputError(f"The {scale} scale needs ratings that are {wanted}. Recode them, or use the nominal scale.")
    places = np.cumsum(totals) - totals / 2 if scale == "ordinal" else numbers
    gaps = np.abs(places[:, None] - places)
    if scale == "ratio":
        gaps = np.divide(gaps, places[:, None] + places, out=np.zeros_like(gaps), where=gaps > 0)
    return 1 - (gaps / gaps.max()) ** (1 if scale == "linear" else 2)
