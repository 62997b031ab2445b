"""Odds ratios as a forest plot."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from .shares import intervals
from .style import INK, RULE, framed, muted, plain, rows_layout, rows_of
from .tall import axis_in_view

_TICKS = (0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 4, 10, 30, 100, 1000)
NO_DIFFERENCE = {
    "type": "line",
    "x0": 1,
    "x1": 1,
    "yref": "paper",
    "y0": 0,
    "y1": 1,
    "layer": "below",
    "line": {"color": RULE, "width": 1.5},
}


def forest(released: Released) -> go.Figure:
    """Draw a row for each level, under its column's name, with the unadjusted estimate beside the adjusted."""
    table, titles = released.table, released.details["titles"]
    y = np.arange(len(table)) + pd.factorize(table["term"])[0] + 1
    rows = dict(zip(y.tolist(), rows_of(table), strict=True))
    names = {at - 1: f"<b>{plain(titles[row.term], limit=36)}</b>" for at, row in rows.items() if at - 1 not in rows}
    names |= {at: plain(row.level, limit=42) for at, row in rows.items()}
    shown, is_reference = table["status"].to_numpy() != WITHHELD, table["reference"].to_numpy()
    estimated, references = shown & ~is_reference, y[shown & is_reference].tolist()
    hovers = [_hover(rows[at]) for at in y[estimated]]
    adjusted, raw = (
        [table[f"{prefix}{column}"].to_numpy()[estimated] for column in ("odds_ratio", "low", "high")]
        for prefix in ("", "unadjusted_")
    )
    layout = rows_layout(names, {at: _beside(row) for at, row in rows.items()})
    diamonds = {"name": "Reference", "marker": {"color": INK, "symbol": "diamond", "size": 8}, "hoverinfo": "skip"}
    traces = [
        intervals(*raw, y=y[estimated] + 0.2, name="Unadjusted", hovers=hovers, leading=False),
        intervals(*adjusted, y=y[estimated] - 0.06, name="Adjusted", hovers=hovers),
        {"type": "scatter", "mode": "markers", "x": [1] * len(references), "y": references, **diamonds},
        layout.pop("trace"),
    ]
    layout["xaxis"] |= odds_axis(np.array(adjusted + raw), "Odds ratio against the reference, with 95% interval")
    return framed(released, traces, shapes=[NO_DIFFERENCE], **axis_in_view(layout))


def steps(released: Released) -> go.Figure:
    """Draw one odds ratio under each further adjustment."""
    table = released.table.assign(reference=False)
    shown = table[table["status"] != WITHHELD]
    ends = [shown[column] for column in ("odds_ratio", "low", "high")]
    layout = rows_layout(
        dict(enumerate(plain(step, limit=48) for step in table["step"])),
        dict(enumerate(map(_beside, table.itertuples()))),
        row=38,
    )
    dots = intervals(*ends, y=shown.index, name="Odds ratio", hovers=[_beside(row) for row in shown.itertuples()])
    x = layout.pop("xaxis") | odds_axis(np.array(ends), "Odds ratio, with 95% interval")
    return framed(released, [dots, layout.pop("trace")], xaxis=x, shapes=[NO_DIFFERENCE], showlegend=False, **layout)


def odds_axis(values: np.ndarray, title: str) -> dict[str, Any]:
    """Make a log axis that holds these ratios and 1, with round ticks."""
    low, high = np.log10(np.nanmin(values, initial=0.8)), np.log10(np.nanmax(values, initial=1.25))
    span = high - low
    ticks = [tick for tick in _TICKS if tick == 1 or abs(np.log10(tick)) > span / 9]
    limits = {"type": "log", "range": [low - span / 20, high + span / 20], "title": {"text": title}}
    return limits | {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}


def _beside(row: Any) -> str:
    if row.status == WITHHELD:
        return muted(f"withheld: {row.reason}")
    if row.reference:
        return muted("reference")
    flag = " unreliable" if row.status == UNRELIABLE else ""
    return f"<b>{row.odds_ratio:.2f}</b> " + muted(f"({row.low:.2f} to {row.high:.2f}){flag}")


def _hover(row: Any) -> str:
    lines = [f"<b>{plain(row.level)}</b>", f"Adjusted {row.odds_ratio:.2f} ({row.low:.2f} to {row.high:.2f})"]
    if not np.isnan(row.unadjusted_odds_ratio):
        lines[0] += f": {row.events:,} of {row.records:,} have a mention"
        lines.append(
            f"Unadjusted {row.unadjusted_odds_ratio:.2f} ({row.unadjusted_low:.2f} to {row.unadjusted_high:.2f})"
        )
    lines.append(f"{row.points:+.1f} percentage points ({row.points_low:+.1f} to {row.points_high:+.1f})")
    return "<br>".join(lines)
