"""A released table as people read it: headed in words, rounded, with each interval in one cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..released import SHOWN, WITHHELD
from ..text.prose import some, upper_first
from .receipts import Cell

_HEADINGS = {
    "fips": "FIPS",
    "term": "Column",
    "events": "Mentions",
    "unadjusted_odds_ratio": "Unadjusted",
    "points": "Difference, points",
    "se": "Standard error",
    "auc": "AUC",
    "per_100k": "Per 100,000",
    "percent": "Percent change",
    "p_holm": "Holm p",
    "n_controls": "Controls",
    "r2_exposure": "Partial R², exposure",
    "r2_outcome": "Partial R², outcome",
    **{name: name for name in ("n", "p", "q")},
}
_FOR_DRAWING = {"overall", "words", "differs", "x", "y", "before_x", "before_y", "after_x", "after_y"}
_COUNTS = {"records", "events", "mentions"}
_SUBJECTS = {"topic", "label", "code"}
_NOT_AMOUNTS = {"topic", "rank", "year", "version"}
_LONGEST_LIST = 6


@dataclass(frozen=True)
class Column:
    """A heading and the cells under it."""

    heading: str
    cells: list[str]
    numeric: bool


def readable(names: Sequence[str], rows: Sequence[Sequence[Cell]], *, titles: Mapping[str, str]) -> list[Column]:
    """Write a table out, with `titles` for its terms. What only places a mark, or repeats the title, is left off."""
    table = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    hidden = [status == WITHHELD for status in table.get("status", [SHOWN] * len(rows))]
    references = table.pop("reference", [False] * len(rows))
    if "term" in table:
        table["term"] = [titles.get(str(term), term) for term in table["term"]]
    if len(rows) > 1:
        table = {name: values for name, values in table.items() if name not in _SUBJECTS or len(set(values)) > 1}
    columns = []
    for name, values in table.items():
        high = f"{name.removesuffix('low')}high"
        if name in _FOR_DRAWING or (name.endswith("high") and f"{name.removesuffix('high')}low" in table):
            continue
        if not any(value not in (None, "") for value in values) and not (any(hidden) and None in values):
            continue
        cells, heading = [_cell(value, name, names) for value in values], _heading(name)
        if name.endswith("low") and high in table:
            heading = "Interval"
            cells = [
                low and f"{low} to {_cell(to, high, names) or '∞'}" for low, to in zip(cells, table[high], strict=True)
            ]
        if name == "odds_ratio":
            cells = ["reference" if marked else cell for cell, marked in zip(cells, references, strict=True)]
        numeric = not any(isinstance(value, str | list | bool) for value in values)
        # A count may be withheld in a row that is shown, to protect another row's.
        blanks = (WITHHELD if numeric and (withheld or name in _COUNTS) else "–" for withheld in hidden)
        columns.append(Column(heading, [cell or blank for cell, blank in zip(cells, blanks, strict=True)], numeric))
    return [column for column in columns if column.heading != "Status" or set(column.cells) != {SHOWN}]


def is_share(name: str, names: Sequence[str]) -> bool:
    """Say whether a column holds shares, which read as percentages. A bare interval follows its estimate."""
    if name in ("low", "high"):
        return ("share", "low") in pairwise(names)
    return name.endswith("share") or name in ("overall", "adjusted_low", "adjusted_high")


def as_cell(value: Cell) -> Cell:
    """Give a value as a sheet holds it: a list as text, and empty text as nothing."""
    text = "; ".join(value) if isinstance(value, list) else value
    return (text.strip() or None) if isinstance(text, str) else text


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or upper_first(name.replace("_", " "))


def _cell(value: Cell, name: str, names: Sequence[str]) -> str:
    match value:
        case None:
            return ""
        case str():
            return value
        case bool():
            return "yes" if value else "no"
        case list():
            return some(value, most=_LONGEST_LIST)
    if name in ("p", "q", "p_holm"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if is_share(name, names):
        text = f"{value:.1%}" if abs(value) >= 0.001 or not value else f"{value:.3%}"
    elif isinstance(value, int) or abs(value) >= 1000:
        text = f"{value:.0f}" if name in _NOT_AMOUNTS else f"{value:,.0f}"
    elif "odds_ratio" in names:
        text = f"{value:.1f}" if name.startswith("points") else f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"
    else:
        text = f"{value:.1f}" if abs(value) >= 10 else f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.2g}"
    return text.replace("-", "−")
