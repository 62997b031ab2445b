"""Numbers as sentences write them."""

from collections.abc import Iterable

from ..study.factors import Factor
from ..text.cells import UNKNOWN

_GROUPS = {
    "manner": "deaths classed as {lower}",
    "sex": "{lower} {people}",
    "age": "{people} aged {level}",
    "race": "{people} documented as {level}",
    "orientation": "{people} documented as {lower}",
    "year": "{noun} in {level}",
    "site": "{noun} in {level}",
}


def percent(share: float) -> str:
    """Write a share, with a decimal where a whole percent would say too little."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if share in (0, 1) or 0.0995 <= share < 0.99:
        return f"{_rounded(100 * share, 0)}%"
    return f"{_rounded(100 * min(share, 0.999), 1)}%"


def ratio(value: float) -> str:
    """Write a ratio to about three figures."""
    return _rounded(value, 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3)


def or_widen(filtered: object) -> str:
    """End a piece of advice by offering the filters too, if any is set."""
    return ", or widen a filter" if filtered else ""


def listed(items: Iterable[str], last: str = "and") -> str:
    """Join items as prose does: "a, b and c"."""
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def group_in_words(factor: Factor, level: str, noun: str) -> str:
    """Name the records at one level, such as "deaths classed as homicide"."""
    if level == UNKNOWN:
        return f"{noun} of unknown {factor.title.lower()}" if factor.name in _GROUPS else _other(factor, level, noun)
    people = "decedents" if noun == "deaths" else "people"
    if factor.name not in _GROUPS or (factor.name == "sex" and level.casefold() not in ("female", "male")):
        return _other(factor, level, noun)
    return _GROUPS[factor.name].format(noun=noun, people=people, level=level, lower=level.lower())


def _other(factor: Factor, level: str, noun: str) -> str:
    return f"{noun} with {factor.title.lower()} “{level}”"


def p_value(p: float) -> str:
    """Write a p value as a journal would."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def length_clause(adjusted: bool) -> str:
    """End a sentence by saying that its figures are adjusted for length, if they are."""
    return ", adjusted for length" if adjusted else ""


def _rounded(value: float, places: int) -> str:
    """A number that ends in a half keeps it: a published estimate is rounded already, and could be on either side."""
    half = abs(value * 10**places % 1 - 0.5) < 1e-9
    return f"{value:,.{places + half}f}"
