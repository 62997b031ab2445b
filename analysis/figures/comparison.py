"""Systems' scores, and the differences between them, as dots with intervals."""

from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .comparison_panels import Panel, in_full, stacked


def contest(released: Released) -> go.Figure:
    """Draw each system's score, and under that each pair's difference, on an axis of its own."""
    systems, pairs, measure = released.details["systems"], released.details.get("pairs"), released.details["measure"]
    title = f"{measure[0].upper()}{measure[1:]}"
    beside = [in_full(row.estimate, row.low, row.high) for row in systems.itertuples()]
    panels = [Panel(f"{title}, with 95% interval", systems["system"], systems, "estimate", beside)]
    if pairs is not None:
        names = [f"{row.first} − {row.second}" for row in pairs.itertuples()]
        adjusted = ", with Holm-adjusted p" * (len(pairs) > 1)
        panels.append(_differences(f"Difference in {measure}{adjusted}", names, pairs, pairs["label"], pairs["clear"]))
    return stacked(released, panels)


def data_sets(released: Released) -> go.Figure:
    """Draw the difference on each data set, filled where it holds after Holm's adjustment."""
    table, details = released.table, released.details
    title = f"Difference in {details['measure']}, {table['first'][0]} − {table['second'][0]}, with Holm-adjusted p"
    return stacked(released, [_differences(title, table["data_set"], table, details["labels"], table["holds"])])


def _differences(title: str, names: Iterable[str], table: pd.DataFrame, p: Iterable[str], clear: pd.Series) -> Panel:
    rows = zip(table.itertuples(), p, strict=True)
    beside = [in_full(row.difference, row.low, row.high, signed=True, after=label) for row, label in rows]
    return Panel(title, names, table, "difference", beside, clear, null=0)
