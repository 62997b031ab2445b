"""Finding the table among what surrounds it: titles, a second header row, totals and notes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..text.cells import plain_name

HEAD_ROWS = 300
"""How many rows are looked at to find the header."""

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?%?|\d{7}US\d+", re.IGNORECASE)
_NO_VALUE = re.compile(r"(?i)\W*|#.*|n/?a|nan|null|none|unk\w*|missing|suppressed|unreliable|not .*|\(?[a-z]\)?")
_UNIT = re.compile(r"(?i)[(\[].*[)\]]|[%-]|years?|count|number|percent|persons|people|units?|per .*|kg|usd")
NOTE = re.compile(r"(?i)[*#†]|(data )?(sources?|(foot)?notes?)\s*:|(generated|exported|printed) (on|by|at|from)\b")
_EMPTY = r"^[\s\x{a0}]*(?:[-=_]{3,}\s*)?$"
_TOTAL = r"(?i)^\s*(?:grand |sub-?)?totals?:?\s*$"


@dataclass(frozen=True)
class Opened:
    """A file whose columns are known and whose rows are still to be read."""

    names: list[str]
    read: Callable[[Sequence[int], Counter[str]], Iterator[pa.Table]]
    """Yields the columns at these positions, some rows at a time, and counts the rows that are not data."""
    labels: list[str] = field(default_factory=list)
    """What the file says of each column, if anything."""
    decimal: str = ""
    """The decimal mark that the file proves; "?" if it proves none but may well use a comma."""


@dataclass(frozen=True)
class Header:
    """The top of a table."""

    names: list[str]
    labels: list[str]
    end: int
    """How many rows come before the data."""


def find_header(rows: Sequence[Sequence[str]], width: int) -> Header:
    """Find the first row that names most of the columns, and a row of labels or units beside it."""
    typed = rows
    rows = [[cell.strip() for cell in [*row, *[""] * width][:width]] for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError("it is empty.")
    most = max(filled)

    def is_header(row: Sequence[str], count: int) -> bool:
        # An unnamed first column holds row numbers; "Exported by:" starts a line about the file.
        return count + (count > 1 and not row[0]) > 0.7 * most and not re.fullmatch(r"# .*|.*:", row[0])

    at = next((i for i, row in enumerate(rows) if is_header(row, filled[i])), filled.index(most))
    names, below = rows[at], rows[at + 1 :]
    if _looks_like_data(names, below):
        raise InputError("its first row looks like data. Add a row of column names above it.")
    # Names that are too few or too many may each sit above the wrong column, as after R's `write.table`.
    if any(map(str.strip, typed[at][width:])) or any(any(row[len(typed[at]) :]) for row in below):
        raise InputError(f"it names {len(typed[at])} columns, but its rows have {width} cells. Export it again as CSV.")
    if len(below) < 2 or not _describes_columns(below[0], below[1:100]):
        return Header(names, [], at + 1)
    labels = below[0]
    # County Health Rankings puts the wording above the variable names, and the Census Bureau below them.
    if all(map(bool, labels)) and _spaced(labels) == 0 < _spaced(names):
        names, labels = labels, names
    return Header(names, labels, at + 2)


def data_rows(parts: Iterable[pa.Table], header: Header, set_aside: Counter[str]) -> Iterator[pa.Table]:
    """Pass on the rows that are data, from parts that hold every column as text."""
    lead = next(i for i, name in enumerate(header.names) if name or i == len(header.names) - 1)
    lead = 0 if lead == 1 else lead
    held, worded = None, False
    for part in parts:
        # Rows with a single cell are notes only if no data follows, so they wait for the next part.
        table = part if held is None else pa.concat_tables([held, part])
        alone = _rows_where(table, lambda i, cells: i == lead or _matches(cells, _EMPTY))
        data = np.flatnonzero(~(alone | _totals(table, lead)))
        end = data[-1] + 1 if len(data) else 0
        body, held = table.slice(0, end), table.slice(end)
        worded = worded or bool(_matches(body[lead].slice(0, HEAD_ROWS), r"\S \S").any())
        yield _without_fillers(body, header, lead, set_aside)
    if held is not None:
        start = _first_note(held, lead, spaces_tell=not worded and held.num_columns > 1)
        yield _without_fillers(held.slice(0, start), header, lead, set_aside)
        notes = _without_fillers(held.slice(start), header, lead, set_aside)
        set_aside["notes and totals"] += notes.num_rows


def _looks_like_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Tell whether a would-be header is a record, which must never be shown as the columns' names."""
    others = [other for other in below[:50] if other != row]
    recurring = sum(any(other[i] == cell for other in others) for i, cell in enumerate(row) if cell[1:2].isalpha())
    numbered = all(cell.isdecimal() and len(cell) < 3 for cell in row) and len(set(row)) == len(row)
    return recurring > 1 or max(map(len, row)) > 300 or (bool(_NUMBER.fullmatch(row[0])) and not numbered)


def _spaced(row: Sequence[str]) -> int:
    return sum(" " in cell for cell in row)


def _describes_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Tell a second header from a first record: it has words, never numbers, above every column of numbers."""
    cells = [cell for cell in row if cell]
    if not cells or any(_NUMBER.fullmatch(cell) or (cell[0].isdigit() and len(cell) < 12) for cell in cells):
        return False
    if all(_UNIT.fullmatch(cell) for cell in cells):
        return True
    above_numbers = [
        cell
        for cell, column in zip(row, zip(*below, strict=True), strict=True)
        if sum(bool(_NUMBER.fullmatch(other)) for other in column) > 0.8 * sum(map(bool, column))
    ]
    words = {cell for cell in above_numbers if not _NO_VALUE.fullmatch(cell)}
    return len(words) >= max(2, 0.8 * len(above_numbers))


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _rows_where(table: pa.Table, holds: Callable[[int, pa.ChunkedArray], np.ndarray | bool]) -> np.ndarray:
    """Mark the rows in which every column passes a test, looking no further along a row once one fails."""
    rows = np.arange(table.num_rows)
    for i in range(table.num_columns):
        if not len(rows):
            break
        cells = table[i] if len(rows) == table.num_rows else table[i].take(rows)
        rows = rows[np.broadcast_to(holds(i, cells), rows.shape)]
    marked = np.zeros(table.num_rows, bool)
    marked[rows] = True
    return marked


def _totals(table: pa.Table, lead: int) -> np.ndarray:
    return _matches(table[lead], _TOTAL)


def _without_fillers(table: pa.Table, header: Header, lead: int, set_aside: Counter[str]) -> pa.Table:
    fillers = {
        "blank": _rows_where(table, lambda _, cells: _matches(cells, _EMPTY)),
        "repeated header": _rows_where(
            table, lambda i, cells: pc.equal(pc.utf8_trim(cells, " \ufeff"), header.names[i]).to_numpy()
        ),
    }
    if plain_name(header.names[lead]) == "notes":  # CDC WONDER marks its subtotals there.
        fillers["notes and totals"] = _totals(table, lead)
    set_aside.update({reason: int(rows.sum()) for reason, rows in fillers.items()})
    dropped = np.logical_or.reduce(list(fillers.values()))
    return table.filter(~dropped) if dropped.any() else table


def _first_note(tail: pa.Table, lead: int, *, spaces_tell: bool) -> int:
    """Find where notes start in the last rows. A record may have a single cell too, so it takes a sign."""
    if tail.num_columns == 1:
        return tail.num_rows
    signs = _matches(tail[lead], f"{_EMPTY}|{_TOTAL}")
    for i, cell in enumerate(tail[lead].to_pylist()):
        if signs[i] or NOTE.match(cell) or (spaces_tell and " " in cell.strip()):
            return i
    return tail.num_rows
