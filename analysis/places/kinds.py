"""What a county table's columns are: populations, counts, or values that would give a count away."""

import re
from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd

from .names import says, words

DEATHS = r"deaths?|died|deceased|mortality|fatal\w*|homicides?|suicides?|overdoses?|murders?"
EVENTS = rf"{DEATHS}|cases|counts?|numerator|events|victims"
RATES = r"rates?|per|per\d+k?|crude|adjusted|log|ln|raw ?value|ratio"
LIMITS = r"ci|ci(low|high)|[lu]c[il]|interval|limit|bound|(lower|upper)$|error|se|moe"
DERIVED = rf"{RATES}|percent\w*|pct|share|proportion|distribution|{LIMITS}"
_NOT_COUNTS = rf"{DERIVED}|code|rank|median|mean|average|avg|index|score|income|density|flag|quartile|expectancy"
_MAY_BE_COUNTS = r"per (year|month|week|county)|mean|average|avg|code|income|lower|upper"
_POPULATION = r"(tot)?pop(ulation)?s?\d*|popestimate\d*|person ?years|denominator|residents"
_FILLER = (
    r"deaths|counts?|numerator|number|n|of|total|age|\d+k|100|000|100000|9[05]|low\w*|high|upper|confidence|standard"
    rf"|{DERIVED}|{_POPULATION}"
)


def is_population(name: str) -> bool:
    """Tell a denominator by its name."""
    return says(name, _POPULATION) and not says(name, _NOT_COUNTS)


def is_segregation(name: str) -> bool:
    """Tell an index of racial segregation that a table brings along, which is an exposure and never a control."""
    return says(name, r"segregation|dissimilarity|theil|relative diversity") and not says(name, r"inc\w*|age|economic")


def could_be_count(values: pd.Series) -> bool:
    """Tell whether small values need withholding: whole numbers, unless the name says they count nothing."""
    numbers = values.to_numpy()
    numbers = numbers[np.isfinite(numbers)]
    name = str(values.name)
    whole = (numbers % 1 == 0).all() or says(name, r"deaths|cases|counts?|numerator")
    return bool(whole and (numbers >= 0).all()) and not says(name, _NOT_COUNTS)


def looks_like_count(values: pd.Series, population: pd.Series | None) -> bool:
    """Tell a count from other whole numbers: its name says so, or it grows with population."""
    name = str(values.name)
    if says(name, EVENTS):
        if could_be_count(values):
            return True
        # "Average annual deaths" is a count and "Average age at death" is not, which only the values can tell.
        values = values.rename(re.sub(rf"\b(?:{_MAY_BE_COUNTS})\b", "", words(name)))
    if not could_be_count(values):
        return False
    if population is None or (both := values.notna() & (population > 0)).sum() < 3:
        return False
    size, count = np.log(population[both]), np.log1p(values[both])
    return bool(size.cov(count) > 0.3 * size.var() > 0)


def stem(name: str) -> frozenset[str]:
    """The words that say what a column is about, without those that say how it is expressed."""
    return frozenset(re.sub(rf"\b(?:{_FILLER})\b", "", words(name)).split())


def follows(values: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    """Mark the (value, rate) pairs of columns that rank the counties almost alike."""
    a, b = (frame.rank(pct=True).to_numpy() for frame in (values, rates))
    has_a, has_b = np.isfinite(a).astype(float), np.isfinite(b).astype(float)
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    n, sum_a, sum_b = has_a.T @ has_b, a.T @ has_b, has_a.T @ b
    spread = (n * ((a * a).T @ has_b) - sum_a**2) * (n * (has_a.T @ (b * b)) - sum_b**2)
    alike = (n >= 3) & (spread > 0) & ((n * (a.T @ b) - sum_a * sum_b) ** 2 > 0.85**2 * spread)
    return pd.DataFrame(alike, index=values.columns, columns=rates.columns)


def implied_count(values: pd.Series, denominators: Iterable[pd.Series]) -> np.ndarray | None:
    """Recover the counts behind a crude rate or a share, if over some denominator the small ones come out whole."""
    for denominator, per in product(denominators, (100_000, 10_000, 1_000, 100, 1)):
        count = values.to_numpy() * denominator.to_numpy() / per
        small = count[(count > 0.5) & (count < 20)]
        if len(small) >= 3 and (np.abs(small - small.round()) < 0.1).mean() >= 0.9:
            return count.round()
    return None
