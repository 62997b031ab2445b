"""What the table component is sent: each column's heading, format and values."""

import json
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

_NUMBERS = {"integer", "floating", "mixed-integer-float"}
_MOST_NAMING = 3


def described(table: pd.DataFrame, columns: Mapping[str, Any] | None) -> str:
    """Write the whole table as JSON, or only the `columns` given, each as a heading or an `st.column_config`."""
    sent = [_column(name, table[name], (columns or {}).get(name)) for name in columns or table if name in table]
    # A screen reader repeats the columns that say which row this is: the first, and the text that follows it.
    for place, column in enumerate(sent[:_MOST_NAMING]):
        if place and column["numeric"]:
            break
        column["names"] = True
    return json.dumps(sent, separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=str)


def _column(name: str, values: pd.Series, config: Any) -> dict[str, Any]:
    config = {"label": config} if isinstance(config, str) else config or {}
    kind = config.get("type_config") or {}
    return {
        "name": name,
        "label": config.get("label") or _heading(str(name)),
        "help": config.get("help"),
        "alignment": config.get("alignment"),
        "numeric": infer_dtype(values) in _NUMBERS,
        "format": kind.get("format"),
        "step": kind.get("step"),
        "values": [_finite(value) for value in values.astype(object).where(values.notna(), None)],
    }


def _heading(name: str) -> str:
    return name.replace("_", " ").capitalize() if len(name) > 1 and name.islower() else name


def _finite(value: Any) -> Any:
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value
