"""The cells in which two versions of a table differ."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .receipts import Cell
from .tables import as_cell

RELATIVE, ABSOLUTE = 1e-6, 1e-7
"""Another processor or release of NumPy may change an estimate's last digits. Counts must be equal."""

_WORDING = {"label", "words", "reason", "note", "status", "title"}
"""Text that describes a row without saying which row it is or what was found."""
_NUMBERED = {"topic", "rank", "multiple", "topics"}
_FIRST_SAID = ("odds_ratio", "share", "adjusted_share", "estimate", "adjusted_estimate", "value", "records")


@dataclass(frozen=True)
class Table:
    """Column names, and rows of plain values."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def numbers(self) -> int:
        """Count the cells that hold a number."""
        counted = [place for place, name in enumerate(self.columns) if name not in _NUMBERED]
        return sum(_is_number(row[place]) for row in self.rows for place in counted)


@dataclass(frozen=True)
class Difference:
    """One cell. A value is None where it is withheld or empty, or where its row is missing."""

    row: str
    column: str
    before: Cell
    after: Cell
    change: str
    """`changed`, `row added`, `row gone` or `column gone`."""

    @property
    def matters(self) -> bool:
        """Whether a result differs, and not only its wording."""
        return self.column not in _WORDING

    @property
    def weight(self) -> tuple[bool, bool, int, float]:
        """Orders differences so that the greatest is the one to tell first."""
        rank = -_FIRST_SAID.index(self.column) if self.column in _FIRST_SAID else -len(_FIRST_SAID)
        if isinstance(self.before, int | float) and isinstance(self.after, int | float):
            size = abs(self.after - self.before) / (1 if "share" in self.column else abs(self.before) + abs(self.after))
            return self.matters, True, rank, size
        return self.matters, False, rank, 0


def differences(before: Table, after: Table, *, same_topics: bool = True) -> list[Difference]:
    """Match rows by what they are about, whatever their order, and compare every column that `before` has.

    Without `same_topics`, a topic's number means nothing, so rows match only if their labels do too.
    """
    old, new = ([dict(zip(one.columns, map(as_cell, row), strict=True)) for row in one.rows] for one in (before, after))
    shared = [name for name in before.columns if name in after.columns]
    keys = _keys(shared, old, new) + ["label"] * (not same_topics and "label" in shared)
    gone = [Difference("", name, None, None, "column gone") for name in before.columns if name not in shared]
    olds, news = dict(_keyed(old, keys)), dict(_keyed(new, keys))
    telling = [name for name in keys if len({row[name] for row in (*old, *new)}) > 1] or keys
    found = []
    for key in olds | news:
        was, now = olds.get(key, {}), news.get(key, {})
        change = "changed" if was and now else "row gone" if was else "row added"
        if was != now:
            names = [name for name in shared if name not in keys and not _same(was.get(name), now.get(name), name)]
            if change != "changed" and not set(names) - _WORDING:
                names = keys[-1:] or shared[:1]
            row = _name(now or was, telling)
            found += [Difference(row, name, was.get(name), now.get(name), change) for name in names]
    return gone + found


def _keys(names: Sequence[str], *tables: Sequence[dict[str, Cell]]) -> list[str]:
    """Take the columns that name things, from the left, until they tell the rows apart."""
    keys: list[str] = []
    for name in names:
        values = [row[name] for table in tables for row in table]
        naming = any(isinstance(value, str) for value in values) and not any(map(_is_number, values))
        if name in _NUMBERED or (naming and name not in _WORDING):
            keys.append(name)
            if all(len({tuple(row[key] for key in keys) for row in table}) == len(table) for table in tables):
                break
    return keys


def _keyed(rows: Sequence[dict[str, Cell]], keys: Sequence[str]) -> Iterator[tuple[object, dict[str, Cell]]]:
    seen: Counter[object] = Counter()
    for row in rows:
        key = tuple(row[name] for name in keys)
        seen[key] += 1
        yield (key, seen[key]), row


def _name(row: dict[str, Cell], keys: Sequence[str]) -> str:
    told = {"topic": "label", "fips": "county"}
    parts = [row.get(told.get(name, name)) or row[name] for name in keys] + [row.get("state")] * ("fips" in keys)
    return ", ".join(dict.fromkeys(str(part) for part in parts if part is not None))


def _same(before: Cell, after: Cell, name: str) -> bool:
    if isinstance(before, int | float) and isinstance(after, int | float) and float in (type(before), type(after)):
        return math.isclose(before, after, rel_tol=RELATIVE, abs_tol=1e-300 if name in ("p", "q") else ABSOLUTE)
    return before == after


def _is_number(value: Cell) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
