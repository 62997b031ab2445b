"""A released table as a file. Downloads and the command line write the same text."""

import json
import re
from typing import Any

import pandas as pd

from ..released import Released

_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def stamped(released: Released) -> pd.DataFrame:
    """Add the columns that keep an exported row honest: what is synthetic, the filters and the policy."""
    source = released.source
    stamps = {"synthetic": source.synthetic, "filters": source.selection, "policy": source.policy}
    return released.table.assign(**{name: text for name, text in stamps.items() if text})


def to_csv(released: Released) -> str:
    """Write a result as CSV; what is withheld is empty."""
    return csv_text(stamped(released))


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """Write CSV in which no cell can run as a spreadsheet formula."""
    inert = table.copy()
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        inert[name] = column.astype(object).map(_inert, na_action="ignore")
    return inert.rename(columns=_inert).to_csv(index=False, header=header, lineterminator="\n")


def to_json(released: Released) -> str:
    """Write one list of row objects, with null for what is withheld."""
    table = stamped(released)
    return json.dumps([dict(zip(table, row, strict=True)) for row in plain_rows(table)], ensure_ascii=False)


def plain_rows(table: pd.DataFrame) -> list[list[Any]]:
    """Give each row as JSON's own kinds of value, with None for what is withheld or infinite."""
    finite = table.replace([float("inf"), -float("inf")], None)
    # pandas' own writer rounds to 15 decimal places, which turns a tiny p into 0.
    rows = finite.astype(object).where(finite.notna(), None).to_dict("split", index=False)["data"]
    return [[list(cell) if isinstance(cell, tuple) else cell for cell in row] for row in rows]


def _inert(cell: object) -> object:
    text = ";".join(map(str, cell)) if isinstance(cell, list | tuple) else cell
    return f"'{text}" if isinstance(text, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
