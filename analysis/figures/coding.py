"""Agreement, and corrected shares, as dots with their intervals."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from .shares import intervals
from .style import GRID, MUTED, ORANGE, framed, muted, plain, rows_layout
from .tall import axis_in_view

_ROW = 25


def agreement_dots(released: Released) -> go.Figure:
    """Draw a row for each measure, under the name of its code, batch and round."""
    table, keys, titles = released.table, released.details["groups"], released.details["titles"]
    places = np.arange(len(table))
    table = table.assign(y=places + (places // len(titles) + 1) * bool(keys))
    firsts = table.iloc[:: len(titles)] if keys else table.iloc[:0]
    headings = {
        row["y"] - 1: ", ".join(f"round {row[key]}" if key == "round" else plain(row[key], limit=32) for key in keys)
        for row in firsts.to_dict("records")
    }
    beside = [
        muted("undefined")
        if np.isnan(row.value)
        else f"<b>{row.value:.1%}</b> " + muted(f"({row.low:.1%} to {row.high:.1%})")
        if row.measure == "percent"
        else f"<b>{row.value:.2f}</b> " + muted(f"({row.low:.2f} to {row.high:.2f})")
        for row in table.itertuples()
    ]
    raw = table["measure"] == "percent"
    return _rows(
        released,
        [_dots(table[raw], "value", "As observed", leading=False), _dots(table[~raw], "value", "Beyond chance")],
        left={y: f"<b>{name}</b>" for y, name in headings.items()}
        | dict(zip(table["y"], table["measure"].map(titles), strict=True)),
        right=dict(zip(table["y"], beside, strict=True)),
        axis={"range": [min(np.nanmin(table["low"]), 0) - 0.02, 1.02]},
        title="Agreement, with 95% interval (1 is perfect)",
    )


def group_shares(released: Released) -> go.Figure:
    """Draw the share of each group's reviewed narratives that have the code."""
    table = released.table.assign(y=np.arange(len(released.table)))
    return _shares(released, table, [_dots(table, "share", "Confirmed")], "Share of the narratives read")


def corrected_shares(released: Released) -> go.Figure:
    """Draw the corrected share, overall and by group, beside the keyword search's."""
    table = released.table.assign(y=np.arange(len(released.table)))
    keywords = {
        "type": "scatter",
        "mode": "markers",
        "name": "Keyword search alone",
        "x": table["keyword_share"].tolist(),
        "y": (table["y"] + 0.24).tolist(),
        "marker": {"color": ORANGE, "symbol": "diamond-open", "size": 8, "line": {"width": 1.6}},
        "hovertemplate": "Keyword search: %{x:.1%}<extra></extra>",
    }
    traces = [_dots(table, "share", "Corrected by review"), keywords]
    figure = _shares(released, table, traces, f"Share of {released.details['noun']} with a narrative")
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": -0.5, "y1": 0.55, "layer": "below"}
    if len(table) > 1:
        figure["layout"]["shapes"] = [band | {"fillcolor": GRID, "opacity": 0.45, "line": {"width": 0}}]
    return figure


def _shares(released: Released, table: pd.DataFrame, traces: list[dict[str, Any]], title: str) -> go.Figure:
    top = np.nanmax(table.filter(["high", "keyword_share"]).to_numpy(float), initial=0.01)
    return _rows(
        released,
        traces,
        left={row.y: plain(row.group, limit=42) for row in table.itertuples()},
        right={row["y"]: _share_in_words(row) for row in table.to_dict("records")},
        axis={"range": [-top * 0.015, top * 1.05], "tickformat": ".1~%"},
        title=f"{title}, with 95% interval",
        row=_ROW + (19 if len(table) < 9 else 5),
    )


def _share_in_words(row: dict[str, Any]) -> str:
    if row["status"] == WITHHELD:
        return muted("too few reviews or cases" if "reason" in row else "withheld")
    flag = " unreliable" * (row["status"] == UNRELIABLE)
    words = f"<b>{row['share']:.1%}</b> " + muted(f"({row['low']:.1%} to {row['high']:.1%}){flag}")
    return f"{words}  about {row['count']:,}" if pd.notna(row.get("count")) else words


def _dots(table: pd.DataFrame, column: str, name: str, *, leading: bool = True) -> dict[str, Any]:
    table = table.dropna(subset=column)
    return intervals(table[column], table["low"], table["high"], y=table["y"], name=name, hovers=[], leading=leading)


def _rows(
    released: Released,
    traces: list[dict[str, Any]],
    *,
    left: dict[int, str],
    right: dict[int, str],
    axis: dict[str, Any],
    title: str,
    row: int = _ROW,
) -> go.Figure:
    layout: dict[str, Any] = rows_layout(left, right, row=row) | {"meta": {"minWidth": 620}}
    layout["xaxis"] |= axis | {"title": {"text": title, "font": {"size": 13, "color": MUTED}}}
    return framed(released, [*traces, layout.pop("trace")], **axis_in_view(layout))
